/* Asks the node's one governor, in whichever program it runs, for its status or a change. */
#ifndef QOS_ADMIN_H
#define QOS_ADMIN_H

#include "qos/settings.h"
#include "qos/snapshot.h"

/* In a snapshot's sources: whether the governor answers. */
#define ADMIN_SOURCE "governor"

enum admin_verb {
	ADMIN_STATUS,
	ADMIN_ON,
	ADMIN_OFF
};

bool admin_parse_verb(const char *word, enum admin_verb *verb);

/*
 * Blocks for a few seconds at most. The snapshot holds the governor as it is afterwards, and its
 * program's latency. With a @pid other than 0, all is about that process's job alone.
 */
const struct snapshot *admin_client_run_command(const struct settings *settings,
						enum admin_verb verb, pid_t pid,
						struct error *error);

/* One line; release it with free(). */
char *admin_status_to_json(const struct governor_status *governor);

#endif
