/* One round: a fresh job, a hold, the planned faults, and the proof that the job came through. */
#ifndef SOAK_ROUND_H
#define SOAK_ROUND_H

#include <stdatomic.h>

#include "node.h"
#include "plan.h"

#define ROUND_MAX_COMMANDS (2 * PLAN_MAX_STEPS) /* one fault starts two */
#define ROUND_LOG "log"
#define ROUND_TRACER_OUTPUT "tracer"

enum verdict {
	VERDICT_PASSED,
	VERDICT_BROKEN, /* the round could not be played, or one of our programs crashed or hung */
	VERDICT_FROZEN,
	VERDICT_HUNG,
	VERDICT_KILLED,
	VERDICT_SIGNAL_LOST,
	VERDICT_WRONG_PROCESS,
	VERDICT_DISTURBED, /* a job was traced, saw an EINTR or lost CUs because of us */
	VERDICT_HOLD_LOST,
	VERDICT_CRASH_RISKED, /* one of our programs did what can crash the kernel */
	VERDICT_COUNT,
};

/* The counts of the whole run, in memory that all lanes share. */
struct totals {
	/* The first index of these three is 1 for control rounds, and 0 for the others. */
	atomic_uint verdicts[2][VERDICT_COUNT], jobs[2][JOB_KIND_COUNT], faults[2][FAULT_COUNT];
	atomic_uint ways[WAY_COUNT], strict_rounds;
	atomic_uint seized, met_tracing, held, holds_kept, signals, pids_reused;
	atomic_uint next; /* round to be taken */
};

/* One of the processes that play rounds at the same time, with its own online bystander. */
struct lane {
	unsigned gpu;
	struct process_id bystander;
	bool omits_online_role;
	int64_t timeout_ns;
	struct totals *totals;
};

struct rank {
	struct soak_child process;
	struct process_id id;
	char pid[16], progress_path[16], marks_path[16];
	unsigned signals, evictions;
	char awaited_mark;
	unsigned awaited_count;
	bool lost_a_queue, has_faulted, has_lost_main_thread;
	int ending_signal; /* SIGSEGV if it was told to crash */
	uint64_t progress; /* at the last look */
};

struct round {
	const struct plan *plan;
	const struct lane *lane;
	char name[16];
	struct rank ranks[PLAN_MAX_RANKS];
	struct rank second_job; /* the target of a hold that must be refused */
	struct soak_child claimant, commands[ROUND_MAX_COMMANDS], pid_successor, tracer;
	struct process_id successor_id;
	unsigned successor_seizes; /* of its pid, before it had that */
	struct process_id supervisor;
	pid_t killed_holder;
	size_t command_count;
	struct process_id stopped_holders[PLAN_MAX_STEPS];
	size_t stopped_count;
	int terminal_fd, gate_fd;
	bool has_drawn, has_filter, has_request;
	bool is_claimant_stopped, was_seized, was_held, has_hung_gpu;
	int64_t next_key_ns, key_presses;
};

/* Plays the round in the current folder, and exits with the verdict. */
_Noreturn void round_play(const struct plan *plan, const struct lane *lane);

#endif
