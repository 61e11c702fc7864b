/*
 * Opens a process's memory for the search for kernel names, and confines the reads to the mappings
 * in which names can be: anonymous memory, AMD's runtime, and a render node's buffers. Reading any
 * other device could have effects, and any other file could be on a server that hangs. Every call
 * can still block for ever, so make them on a worker.
 */
#ifndef NODE_KERNEL_NAMES_CODE_MEMORY_H
#define NODE_KERNEL_NAMES_CODE_MEMORY_H

#include "node/kernel_names/symbols_protocol.h"
#include "qos/error.h"
#include "qos/process_id.h"

struct code_memory {
	struct job_reader reader;
	struct job_memory file;
	struct readable_range *ranges; /* in rising order */
	size_t range_count;
	uint64_t runtimes[SYMBOLS_MOST_RUNTIMES]; /* where copies of libhsa-runtime64 begin */
	uint32_t runtime_count;
};

/* Close @memory afterwards, even if this fails. */
bool code_memory_open(struct code_memory *memory, int root_fd, struct process_id process,
		      struct error *error);
void code_memory_close(struct code_memory *memory);

#endif
