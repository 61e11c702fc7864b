/* A cache of what /proc says of the GPU processes and their ancestors. */
#ifndef NODE_PROCESS_PROC_CACHE_H
#define NODE_PROCESS_PROC_CACHE_H

#include "node/process/proc_lookup.h"

#define PROC_CACHE_BUCKETS 1024

struct proc_entry {
	struct process_id id;
	/* Kept when the parent exits, so that an orphan keeps its role and its job. */
	struct proc_entry *parent;
	char *name, *cgroup, *command, *user; /* NULL if unknown; not yet safe to print */
	struct opt_int uid;

	int64_t read_ns;
	bool visited, wants_lookup;
	struct proc_entry *next;
};

/* Set root_fd and zero the rest. */
struct proc_cache {
	int root_fd;
	struct proc_entry *buckets[PROC_CACHE_BUCKETS];
};

/* Reads what is new or old of the process and its ancestors. NULL if /proc does not have it. */
const struct proc_entry *proc_cache_visit(struct proc_cache *cache, struct process_id id,
					  int64_t now_ns);
/* Forgets all that was not visited since the last sweep. */
void proc_cache_sweep(struct proc_cache *cache);
void proc_cache_clear(struct proc_cache *cache);

/* Hands the worker what needs looking up, and takes what it has found so far. */
void proc_cache_request_lookups(struct proc_cache *cache, struct proc_lookup_batch *lookups);
void proc_cache_apply_lookups(struct proc_cache *cache, struct proc_lookup_batch *lookups);

#endif
