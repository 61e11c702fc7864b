/*
 * The part of an identity that can block: a command line waits for its process's memory lock, and
 * a user name for a directory server. A worker reads them in batches.
 */
#ifndef NODE_PROCESS_PROC_LOOKUP_H
#define NODE_PROCESS_PROC_LOOKUP_H

#include <stddef.h>

#include "qos/optional.h"
#include "qos/process_id.h"

struct proc_lookup {
	struct process_id id;
	struct opt_int uid;
	char *command; /* NULL if it cannot be read */
	char *user;    /* the number, if it has no name */
};

struct proc_lookup_batch *proc_lookup_new(int root_fd);
/* Never waits. */
void proc_lookup_free(struct proc_lookup_batch *lookups);

/* Takes over @batch, a heap array, and forgets the last one, which must be finished. */
void proc_lookup_begin(struct proc_lookup_batch *lookups, struct proc_lookup *batch, size_t count);
/* Whether the batch is finished. */
bool proc_lookup_wait(struct proc_lookup_batch *lookups, int64_t timeout_ns);

/* How many of the batch have their command, and how many their user, so far. */
const struct proc_lookup *proc_lookup_results(struct proc_lookup_batch *lookups, size_t *commands,
					      size_t *users);

#endif
