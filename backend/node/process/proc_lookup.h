/*
 * Looks up the parts of a process's identity that can block: reading a command line or an
 * environment waits for the process's memory lock, and a user name may wait for a directory server.
 * The worker "identity" reads them in batches. Unlike other reads, a batch can be used before it is
 * finished, so that one stuck lookup does not withhold the results before it.
 */
#ifndef NODE_PROCESS_PROC_LOOKUP_H
#define NODE_PROCESS_PROC_LOOKUP_H

#include <stddef.h>

#include "base/async_read.h"
#include "node/process/rank_evidence.h"

/* The caller sets the members up to is_ray_worker, and the worker sets the others. */
struct proc_lookup {
	struct process_id id;
	struct opt_int uid;
	bool wants_evidence, is_ray_worker;
	struct rank_evidence evidence; /* it is ready when the command is */
	/* This is NULL if the command line cannot be read. */
	char *command;
	/* This is the uid as text if the user has no name. */
	char *user;
};

/* Sets up @read for lookups. Wait with async_read_collect(), and end it with async_read_close(). */
void proc_lookup_init(struct async_read *read);

/* Frees the last batch and begins @batch, a heap array that it takes over. @read must be idle. */
void proc_lookup_begin(struct async_read *read, int root_fd, struct proc_lookup *batch,
		       size_t count, int64_t now_ns);

/*
 * Returns the current batch, of which the first *@commands have their command so far, and the first
 * *@users their user. Only those members may be read while the batch is running.
 */
const struct proc_lookup *proc_lookup_results(const struct async_read *read, size_t *commands,
					      size_t *users);

#endif
