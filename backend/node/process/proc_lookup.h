/*
 * The part of an identity that can block: a command line waits for its process's memory lock, and
 * a user name for a directory server. A worker reads them in batches.
 */
#ifndef NODE_PROCESS_PROC_LOOKUP_H
#define NODE_PROCESS_PROC_LOOKUP_H

#include <stddef.h>

#include "qos/optional.h"
#include "qos/process_id.h"

struct lookup {
	struct process_id id;
	struct opt_int uid;
	char *command; /* NULL if it cannot be read */
	char *user;    /* the number, if it has no name */
};

struct lookups *lookups_new(int root_fd);
/* Never waits. */
void lookups_free(struct lookups *lookups);

/* Takes over @batch, a heap array, and forgets the last one, which must be finished. */
void lookups_begin(struct lookups *lookups, struct lookup *batch, size_t count);
/* Whether the batch is finished. */
bool lookups_wait(struct lookups *lookups, int64_t patience_ns);

/* How many of the batch have their command, and how many their user, so far. */
const struct lookup *lookups_results(struct lookups *lookups, size_t *commands, size_t *users);

#endif
