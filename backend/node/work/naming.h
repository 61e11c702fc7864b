/*
 * Gives names to the kernels in a draft. The sampler knows a kernel only by its address, and
 * finding names costs a helper program, so that is done only for the processes that are watched.
 */
#ifndef NODE_WORK_NAMING_H
#define NODE_WORK_NAMING_H

#include "snapshot/source.h"

/* A place in the draft that is to hold a kernel's name. */
struct wanted_name {
	struct process_id process;
	uint64_t kernel_object;
	const char **name;
};

/* To set one up, zero it and set `context`. */
struct naming {
	const struct source_context *context;
	struct kernel_names *names; /* NULL until a name is first wanted */
	struct wanted_name *wanted;
	size_t wanted_count;
};

/* Notes that naming_fill() must set *@name. */
void naming_want(struct naming *naming, struct process_id process, uint64_t kernel_object,
		 const char **name);

/*
 * Sets the names, waiting up to @timeout_ns for new ones. It then merges each process's kernels of
 * one name, as its GPUs have them at different addresses, and keeps the @most_kernels largest.
 */
void naming_fill(struct naming *naming, struct snapshot *draft, size_t most_kernels,
		 int64_t timeout_ns);
void naming_release(struct naming *naming);

#endif
