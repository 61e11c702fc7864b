/*
 * Takes one sample of one process: reads as few of its queues as it takes to tell whether it has
 * demand on each GPU, or all of them if it is watched. The reads can block for ever, so they work
 * on a copy, between two steps that the sampler takes under its lock.
 */
#ifndef NODE_WORK_PROCESS_READ_H
#define NODE_WORK_PROCESS_READ_H

#include "node/work/work_process.h"

/* One GPU's part of a sample. */
struct use_read {
	size_t position;   /* in the process's `uses` */
	size_t first, end; /* its queues */
	size_t busy_queue;
	enum demand demand;
};

/* It starts zeroed, and its arrays are used again for the next process. */
struct process_read {
	uint64_t version;
	bool is_watched;
	struct work_queue *queues;
	size_t queue_count;
	struct use_read *uses; /* the GPUs that are sampled this time */
	size_t use_count;
};

/* Copies what is needed to sample the GPUs whose index is set in @is_due. Returns false if none. */
bool process_read_prepare(struct process_read *read, const struct work_process *process,
			  const bool *is_due);
/* Does the reads. @memory may be closed, and then only queues that cannot run give a result. */
void process_read_run(struct process_read *read, struct job_memory *memory, int64_t now_ns);
/* Puts the results into @process, unless its queues have changed meanwhile. */
void process_read_apply(const struct process_read *read, struct work_process *process,
			uint64_t round, float seconds, int64_t now_ns);
void process_read_release(struct process_read *read);

#endif
