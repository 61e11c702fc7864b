/*
 * Turns the kernel_object of a dispatch packet into the kernel's name. The names are in the job's
 * own memory, where a read can block for ever and every byte may be hostile. So a lookup only
 * consults a cache, and what it misses is fetched in the background, by a thread for that process
 * and the helper gputop-qos-symbols. Any thread may make these calls.
 */
#ifndef NODE_KERNEL_NAMES_KERNEL_NAMES_H
#define NODE_KERNEL_NAMES_KERNEL_NAMES_H

#include <stddef.h>

#include "qos/clock.h"
#include "qos/process_id.h"

#define KERNEL_NAME_BYTES 200

enum kernel_name_state {
	KERNEL_NAME_PENDING, /* it is being fetched */
	KERNEL_NAME_FOUND,
	KERNEL_NAME_NONE, /* no loaded code object has it, as for the runtime's copy kernels */
	KERNEL_NAME_UNREADABLE, /* kernel_names_problem() says why */
};

struct kernel_name {
	enum kernel_name_state state;
	/*
	 * It is safe to print. A name is cut down to what tells it from the other names that have
	 * been looked up, so one kernel has the same text in every process, and the text may grow
	 * when a similar kernel appears. In every other state this is the address, as "0x7f3a...".
	 */
	char text[KERNEL_NAME_BYTES];
};

/* Starts nothing until the first lookup. It keeps its own copy of @root_fd. */
struct kernel_names *kernel_names_open(int root_fd, const struct clock *clock);
/* Never waits for a read that hangs. @names may be NULL. */
void kernel_names_close(struct kernel_names *names);

/*
 * Returns what is known now, and never blocks. Ask again at each refresh and keep no copy: an
 * address can be reused after an unload, so an answer is checked again while it is being asked for,
 * and is forgotten, as is its process, once it is not.
 */
struct kernel_name kernel_names_lookup(struct kernel_names *names, struct process_id id,
				       uint64_t kernel_object);

/*
 * Starts to fetch what the lookups since the last call have missed, and drops what has expired.
 * Call it after each round of lookups, so that one walk of a process's code objects serves them
 * all. It waits up to @timeout_ns, which may be 0, and returns whether no name is pending.
 */
bool kernel_names_fetch(struct kernel_names *names, int64_t timeout_ns);

/* Returns whether the process's names cannot be read, and then writes "cause; fix" to @text. */
bool kernel_names_problem(struct kernel_names *names, struct process_id id, char *text,
			  size_t size);

#endif
