/*
 * Lists the reasons to think that one GPU process belongs to the same job as others. A reason is
 * either an ancestor that started the job, or a key that the job's ranks have in common.
 * job_groups.h joins the processes that share one. These are pure functions.
 */
#ifndef NODE_PROCESS_JOB_LINKS_H
#define NODE_PROCESS_JOB_LINKS_H

#include "node/process/proc_cache.h"
#include "qos/process.h"
#include "qos/settings.h"

#define JOB_LINKS_MAX_STARTERS 2
#define JOB_LINKS_MAX_KEYS 4

/* What the processes that share a key must also show before they count as one job. */
enum job_key_rule {
	JOB_KEY_ALWAYS,
	JOB_KEY_TWO_RANKS,    /* at least two different ranks */
	JOB_KEY_UNIQUE_RANKS, /* no rank twice, which would mean that there are two jobs */
	/* The ranks must also start at 0 or leave no gap, since a LoRA sweep has ranks 4, 8, 16. */
	JOB_KEY_COUNTED_RANKS,
};

struct job_key {
	const char *text; /* it lives in the arena */
	enum job_key_rule rule;
	int64_t rank; /* it only has to differ between the ranks of a job */
};

struct job_links {
	/* Processes that started its job. One of them may be the process itself. */
	struct process_id starters[JOB_LINKS_MAX_STARTERS];
	size_t starter_count;
	struct job_key keys[JOB_LINKS_MAX_KEYS];
	size_t key_count;
	/* Its rank and the number of ranks in the whole job, as far as it shows them. */
	struct opt_int rank, world_size;
	/* Its parent runs the same script, and started it with rank variables, as Lightning does.
	 */
	bool is_started_by_first_rank;
};

struct arena;

/* @process has its identity from @entry already. */
struct job_links job_links_find(struct arena *arena, const struct process *process,
				const struct proc_entry *entry, enum job_grouping grouping);

#endif
