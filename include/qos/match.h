/*
 * Lets the option parser check a MATCH, the pattern with which --online and --offline name
 * processes. The matching itself is in control/roles/match.h.
 */
#ifndef QOS_MATCH_H
#define QOS_MATCH_H

#include "qos/error.h"

/* A snapshot has this source only while an online match fits nothing, to say so. */
#define MATCHES_SOURCE "matches"

/*
 * Returns whether @text is one valid MATCH. It also refuses a list of them, which would match
 * nothing and so leave a service unprotected without a word.
 */
bool match_check(const char *text, struct error *error);

/*
 * Returns @nearest, the name that is most like the misspelt @typo, unless that is the opposite
 * role: `ofline` is as near to "online" as to "offline", and following that advice would do harm.
 */
const char *match_correct_role_advice(const char *typo, const char *nearest);

#endif
