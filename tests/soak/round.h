/* One round: a fresh job, a hold, the planned faults, and the proof that the job came through. */
#ifndef SOAK_ROUND_H
#define SOAK_ROUND_H

#include <stdatomic.h>

#include "node.h"
#include "plan.h"

#define ROUND_LOG "log"
#define ROUND_FIRST_QUEUES 2

enum verdict {
	VERDICT_PASSED,
	VERDICT_BROKEN, /* the round could not be played, or one of our programs crashed or hung */
	VERDICT_FROZEN,
	VERDICT_HUNG,
	VERDICT_KILLED,
	VERDICT_SIGNAL_LOST,
	VERDICT_WRONG_PROCESS,
	VERDICT_COUNT,
};

/* The counts of the whole run, in memory that all lanes share. */
struct totals {
	atomic_uint verdicts[VERDICT_COUNT], ways[WAY_COUNT], faults[FAULT_COUNT];
	atomic_uint seized, held, signals;
	atomic_uint next; /* round to be taken */
};

/* One of the processes that play rounds at the same time, with its own online bystander. */
struct lane {
	unsigned gpu;
	pid_t bystander;
	int64_t timeout_ns;
	struct totals *totals;
};

struct rank {
	struct soak_child process;
	char pid[16], progress_path[16], signals_path[16];
	unsigned signals, evictions;
	bool lost_a_queue, has_faulted;
	int ending_signal;
	uint64_t progress; /* at the last look */
};

struct round {
	const struct plan *plan;
	const struct lane *lane;
	char name[16];
	struct rank ranks[PLAN_MAX_RANKS];
	struct soak_child claimant, commands[PLAN_MAX_STEPS], pid_successor;
	size_t command_count;
	struct process_id stopped_holders[PLAN_MAX_STEPS];
	size_t stopped_count;
	int terminal_fd, gate_fd;
	bool has_drawn, has_filter, has_request;
	bool is_claimant_stopped, was_seized, was_held, has_hung_gpu;
	int64_t next_key_ns;
};

/* Plays the round in the current folder, and exits with the verdict. */
_Noreturn void round_play(const struct plan *plan, const struct lane *lane);

#endif
