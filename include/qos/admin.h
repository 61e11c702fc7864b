/* Asks the node's one governor, in whichever program it runs, for its status or a change. */
#ifndef QOS_ADMIN_H
#define QOS_ADMIN_H

#include "qos/settings.h"
#include "qos/snapshot.h"

/* In a snapshot's sources: whether the governor answers. */
#define STEERING_SOURCE "governor"

enum steering_verb {
	STEERING_STATUS,
	STEERING_ON,
	STEERING_OFF
};

bool steering_find_verb(const char *word, enum steering_verb *verb);

/*
 * Blocks for a few seconds at most. The snapshot holds the governor as it is afterwards, and its
 * program's latency. With a @pid other than 0, all is about that process's job alone.
 */
const struct snapshot *steering_command(const struct settings *settings, enum steering_verb verb,
					pid_t pid, struct error *error);

/* One line; release it with free(). */
char *steering_to_json(const struct governor_status *governor);

#endif
