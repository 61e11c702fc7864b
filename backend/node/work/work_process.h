/*
 * What the samples of one process add up to: its demand on each GPU, and its time in each kernel.
 * These functions only count. sampler.c does the reading, and holds its lock around each of them.
 */
#ifndef NODE_WORK_WORK_PROCESS_H
#define NODE_WORK_WORK_PROCESS_H

#include "node/work/window.h"
#include "node/work/work_queue.h"
#include "qos/clock.h"

/* The time of any further kernel counts towards the total, but is not listed. */
#define WORK_MOST_KERNELS 512
/* Above this overlap, the true share could be more than ten points from the estimate. */
#define WORK_MOST_OVERLAP_PERCENT 20

enum demand {
	DEMAND_UNKNOWN,
	DEMAND_NONE,
	DEMAND_SOME,
};

/* A process's use of one GPU. */
struct gpu_use {
	int64_t gpu_id;
	int gpu_index;
	enum demand latest;	 /* in the last sample */
	uint64_t round;		 /* in which that was taken */
	size_t busy_queue;	 /* the queue that last had work, which is read first */
	int64_t varies_until_ns; /* its demand has changed lately, so it needs many samples */
	unsigned sample_count;
	struct window_sum sampled, demand, overlap, share;
};

struct kernel_sum {
	uint64_t kernel_object;
	struct window_sum time;
};

/* What the latest snapshot says of a process. */
struct process_plan {
	struct process_id id;
	bool is_watched;
	bool is_held; /* by an operator or a script; a governor's holds are too short to count */
	struct queue_plan *queues; /* its compute queues, sorted by GPU */
	size_t queue_count;
};

struct work_process {
	struct process_id id;
	bool is_watched;
	/*
	 * A held process has no load, and its sums stand still. So its demand ends at once with a
	 * hold, and is back at once afterwards, where it would otherwise take ten seconds.
	 */
	bool is_held;
	/* This changes whenever `queues` and `uses` are replaced. */
	uint64_t version;
	struct work_queue *queues;
	size_t queue_count;
	struct gpu_use *uses;
	size_t use_count;
	struct kernel_sum *kernels;
	size_t kernel_count;
	struct window_sum kernel_total;
};

/* Brings @process, which may be zeroed, up to date. It keeps what it knows of queues that stay. */
void work_process_follow(struct work_process *process, const struct process_plan *plan,
			 int64_t now_ns);
void work_process_release(struct work_process *process);

/* Counts @seconds for the kernel at the head of @queue, if there is one and it may run. */
void work_process_count_kernel(struct work_process *process, const struct work_queue *queue,
			       float seconds);
/* Shifts every sum, as window_advance() asks. */
void work_process_shift(struct work_process *process);
/* Returns its load on one GPU over that many @parts. Too few samples leave it unknown. */
struct gpu_load work_process_load(const struct work_process *process, const struct gpu_use *use,
				  size_t parts);
/* Forgets every sum. */
void work_process_restart(struct work_process *process);

/* Notes a sample's result, which gpu_use_count() adds up once the whole GPU has been sampled. */
void gpu_use_note(struct gpu_use *use, enum demand demand, int64_t now_ns);
/* @rivals is how many other processes had demand on that GPU, or may have had. */
void gpu_use_count(struct gpu_use *use, unsigned rivals, float seconds);

#endif
