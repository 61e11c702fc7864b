/*
 * One search for the names of some kernels of one process. It confirms the names that are known
 * already, and has gputop-qos-symbols find the rest. It can block for ever, so it runs on a worker.
 */
#ifndef NODE_KERNEL_NAMES_NAME_SEARCH_H
#define NODE_KERNEL_NAMES_NAME_SEARCH_H

#include "node/kernel_names/symbols_protocol.h"
#include "qos/error.h"
#include "qos/process_id.h"

struct searched_kernel {
	uint64_t address;
	/* Before the search these two describe the name that is known, and after it the result. */
	bool has_name;
	struct job_checksum sources[SYMBOLS_SOURCES];
	char *label, *name; /* both are NULL unless the helper has found the name in this search */
};

struct name_search {
	int root_fd;
	struct process_id process;
	struct searched_kernel *kernels; /* by address; SYMBOLS_MOST_KERNELS at most */
	size_t kernel_count;
	/* If it failed, a kernel that is left without a name may have one all the same. */
	bool has_failed;
	struct error error;
};

/* These are the `run` and `release` of a worker whose state is a struct name_search on the heap. */
void name_search_run(void *state);
void name_search_free(void *state);

#endif
