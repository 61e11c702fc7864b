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

/* Shared by all lanes. Faults count only if their victim was there. */
struct tally {
	atomic_uint verdicts[VERDICT_COUNT], ways[WAY_COUNT], faults[FAULT_COUNT];
	atomic_uint seized, held, signals;
	atomic_uint next; /* round to be taken */
};

struct lane {
	unsigned gpu;
	pid_t bystander;
	int64_t timeout_ns;
	struct tally *tally;
};

struct rank {
	struct child process;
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
	struct child claimant, commands[PLAN_MAX_STEPS], heir;
	size_t command_count;
	struct process_id stopped_holders[PLAN_MAX_STEPS];
	size_t stopped_count;
	int terminal_fd, gate_fd;
	bool has_drawn, has_filter, has_request;
	bool is_claimant_stopped, was_seized, was_held, has_hung_gpu;
	int64_t next_key_ns;
};

/* Plays it in the current folder, and exits with the verdict. */
_Noreturn void round_play(const struct plan *plan, const struct lane *lane);

#endif
