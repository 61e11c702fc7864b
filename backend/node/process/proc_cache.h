/* A cache of what /proc says of the GPU processes and their ancestors. */
#ifndef NODE_PROCESS_PROC_CACHE_H
#define NODE_PROCESS_PROC_CACHE_H

#include "node/process/proc_lookup.h"

#define FAMILY_BUCKETS 1024

struct relative {
	struct process_id id;
	/* Kept when the parent exits, so that an orphan keeps its role and its job. */
	struct relative *parent;
	char *name, *cgroup, *command, *user; /* NULL if unknown; not yet safe to print */
	struct opt_int uid;

	int64_t read_ns;
	bool visited, wants_lookup;
	struct relative *next;
};

/* Set root_fd and zero the rest. */
struct family {
	int root_fd;
	struct relative *buckets[FAMILY_BUCKETS];
};

/* Reads what is new or old of the process and its ancestors. NULL if /proc does not have it. */
const struct relative *family_visit(struct family *family, struct process_id id, int64_t now_ns);
/* Forgets all that was not visited since the last sweep. */
void family_sweep(struct family *family);
void family_clear(struct family *family);

/* Hands the worker what needs looking up, and takes what it has found so far. */
void family_ask(struct family *family, struct lookups *lookups);
void family_learn(struct family *family, struct lookups *lookups);

#endif
