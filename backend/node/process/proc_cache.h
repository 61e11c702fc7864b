/*
 * A cache of what /proc says about the GPU processes and their ancestors, so that a refresh does
 * not read it all again. It belongs to the thread that runs the identity source. In each pass that
 * source visits the processes that it needs, and then sweeps out the rest.
 */
#ifndef NODE_PROCESS_PROC_CACHE_H
#define NODE_PROCESS_PROC_CACHE_H

#include "node/process/proc_lookup.h"

#define PROC_CACHE_BUCKETS 1024

struct proc_entry {
	struct process_id id;
	/* This is kept when the parent exits, so that an orphan keeps its role and its job. */
	struct proc_entry *parent;
	/* Each of these is NULL if it is unknown. They are not yet safe to print. */
	char *name, *cgroup, *command, *user;
	struct opt_int uid;
	bool is_fork_without_exec;
	uint64_t stack_start;
	/* This is read once for each GPU process, since a new title can overwrite the environment.
	 */
	struct rank_evidence evidence;
	bool uses_gpu, has_evidence;

	int64_t read_ns;
	/* Whether it was visited since the last sweep, and whether its command and user are due. */
	bool visited, wants_lookup;
	struct proc_entry *next;
};

/* A hash table by pid. To start one, set root_fd and zero the rest. */
struct proc_cache {
	int root_fd;
	struct proc_entry *buckets[PROC_CACHE_BUCKETS];
};

/*
 * Returns the entry of a process, or NULL if /proc does not have it. The process and its ancestors
 * are read if they are new to the cache, or if their entries are a few seconds old.
 */
const struct proc_entry *proc_cache_visit(struct proc_cache *cache, struct process_id id,
					  int64_t now_ns);
/* Forgets all that was not visited since the last sweep. */
void proc_cache_sweep(struct proc_cache *cache);
/* Frees every entry. */
void proc_cache_clear(struct proc_cache *cache);

/* Starts the lookup of the commands and users that are due. @lookups must be idle. */
void proc_cache_request_lookups(struct proc_cache *cache, struct async_read *lookups,
				int64_t now_ns);
/* Stores what @lookups has found so far, even if it is still running. */
void proc_cache_apply_lookups(struct proc_cache *cache, const struct async_read *lookups);

#endif
