/*
 * One compute queue as the sampler follows it: where it is, what was last at its head and since
 * when, and what a barrier there waits for.
 */
#ifndef NODE_WORK_WORK_QUEUE_H
#define NODE_WORK_WORK_QUEUE_H

#include "node/ring/ring.h"

#define WAITS_FOR_BYTES 96

/* What the latest snapshot says of a queue. */
struct queue_plan {
	struct ring ring;
	struct opt_int id;
	int64_t gpu_id;
	int gpu_index;
	size_t position; /* among all queues of its process in that snapshot */
	int64_t read_index;
	bool has_backlog;
	bool may_run; /* it is neither held nor known to be off the runlist */
};

/* What the sampler last saw at the head. */
struct head_record {
	struct ring_head head;
	int64_t read_ns, since_ns; /* when it saw that last, and first */
	/* These are of a barrier. explained_ns is 0 until its signals have been read. */
	char waits_for[WAITS_FOR_BYTES];
	struct opt_int waits_for_queue;
	int64_t explained_ns;
};

struct work_queue {
	struct queue_plan plan;
	/* It had work and did not move between two snapshots, so the age of its head matters. */
	bool is_still;
	struct head_record record;
};

/* Reads the queue's head into its record. */
void work_queue_read(struct work_queue *queue, struct job_memory *memory, int64_t now_ns);

/* Returns whether the queue's record shows work that wants the GPU, which a barrier does not. */
bool work_queue_has_demand(const struct work_queue *queue);

/*
 * Works out what the barrier at the head of @queue waits for: it reads the signals, and looks in
 * the other @queues of the process, whose heads must have just been read, for the packets that will
 * complete them.
 */
void work_queue_explain_barrier(struct work_queue *queue, const struct work_queue *queues,
				size_t count, struct job_memory *memory);

#endif
