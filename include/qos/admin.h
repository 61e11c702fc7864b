/*
 * The command `governor`: it asks the node's one governor, in whichever program that runs, for its
 * status, or turns it on or off. The code is in backend/control/admin/admin_client.c.
 */
#ifndef QOS_ADMIN_H
#define QOS_ADMIN_H

#include "qos/settings.h"
#include "qos/snapshot.h"

/* The name of the snapshot source that says whether the governor is responding. */
#define ADMIN_SOURCE "governor"

enum admin_verb {
	ADMIN_STATUS,
	ADMIN_ON,
	ADMIN_OFF
};

/* Parses "status", "on" or "off", in either letter case. */
bool admin_parse_verb(const char *word, enum admin_verb *verb);

/*
 * Sends @verb to the governor, and blocks for a few seconds at most. Returns a snapshot with the
 * governor's status afterwards and its program's latencies, or NULL with @error set. With a @pid
 * other than 0, both the verb and the status are about that process's job alone.
 */
const struct snapshot *admin_client_run_command(const struct settings *settings,
						enum admin_verb verb, pid_t pid,
						struct error *error);

/* Returns @governor as one line of JSON, which the caller frees. */
char *admin_status_to_json(const struct governor_status *governor);

#endif
