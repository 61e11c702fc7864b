/*
 * Lets the option parser check a MATCH, the pattern with which --online and --offline name
 * processes. The matching itself is in control/roles/match.h.
 */
#ifndef QOS_MATCH_H
#define QOS_MATCH_H

#include "qos/error.h"

/*
 * Returns whether @text is one valid MATCH. It also refuses a list of them, which would match
 * nothing and so leave a service unprotected without a word.
 */
bool match_check(const char *text, struct error *error);

#endif
