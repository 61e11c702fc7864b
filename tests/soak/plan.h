/* What one round does: a pure function of the guest, the seed and the round's number. */
#ifndef SOAK_PLAN_H
#define SOAK_PLAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "node.h"

#define PLAN_MAX_STEPS 6
#define PLAN_MAX_RANKS 2

/* How the hold is made. */
enum way {
	WAY_SUSPEND,
	WAY_COMMAND,
	WAY_CONSOLE,
	WAY_SERVE,
	WAY_COUNT,
};

/* The program that is held. The three in the middle are habit-job's ways to take a signal. */
enum job_kind {
	JOB_PLAIN,
	JOB_ANY_THREAD,
	JOB_OTHER_THREAD,
	JOB_SIGWAIT,
	JOB_PYTHON,
	JOB_KIND_COUNT,
};

enum fault {
	FAULT_KILL_HOLDER,
	FAULT_STOP_HOLDER,
	FAULT_TERM_HOLDER,
	FAULT_KILL_CLAIMANT,
	FAULT_STOP_CLAIMANT,
	FAULT_HANG_UP_CLAIMANT,
	FAULT_RESUME,
	FAULT_RESUME_ALL,
	FAULT_SECOND_SUSPEND,
	FAULT_BAD_REGEX,
	FAULT_AIM_AT_BYSTANDER,
	FAULT_END_REQUEST,
	/* These ask for a hold that must be refused or cut short: */
	FAULT_AIM_AT_LAST_SLOT,
	FAULT_TAKE_LAST_SLOT,
	FAULT_AIM_AT_UNACQUIRED,
	FAULT_AIM_AT_CONTEXT,
	FAULT_AIM_AT_ORPHAN,
	FAULT_REMOVE_CONTROL_FOLDER,
	/* From here on they also apply to control rounds: */
	FAULT_HANG_GPU,
	/* From here on they need the job: */
	FAULT_SIGNALS,
	FAULT_PAUSE_JOB,
	FAULT_FORK,
	FAULT_CREATE_QUEUE,
	FAULT_DESTROY_QUEUE,
	FAULT_EVICT,
	FAULT_VM_FAULT,
	FAULT_IGNORED_SIGNALS,
	FAULT_HANDLED_FAULTS,
	FAULT_TIMER,
	FAULT_CHECKPOINT,
	FAULT_EXEC,
	FAULT_END_MAIN_THREAD,
	FAULT_TRACER,
	FAULT_DEBUGGER,
	FAULT_DEBUGGER_KILL_HOLDER,
	FAULT_DEBUGGER_KILL_REPAIR,
	FAULT_KILL_SUPERVISOR_DEBUGGER,
	/* And from here on they end it: */
	FAULT_TERM_JOB,
	FAULT_FINISH_JOB,
	FAULT_KILL_JOB,
	FAULT_CANCEL_AS_SLURM,
	FAULT_CANCEL_AS_SYSTEMD,
	FAULT_CRASH,
	FAULT_REUSE_PID,
	FAULT_COUNT,
};

/* What must have happened before the first fault is injected. */
enum trigger {
	TRIGGER_STARTED, /* the claimant has been started */
	TRIGGER_SEIZED,
	TRIGGER_HELD,
	TRIGGER_TRACED, /* the holder is inside the driver calls with which it attaches */
	TRIGGER_COUNT,
};

struct step {
	enum fault fault;
	unsigned delay_us, rank;
	unsigned stay_us; /* how long a tracer stays */
};

struct plan {
	struct node_kind guest;
	unsigned number, ranks;
	enum job_kind job;
	enum way way;
	enum trigger trigger; /* what the first step waits for */
	bool is_control;      /* none of our programs runs */
	bool is_steady;	      /* the first step meets a finished hold that nothing else would end */
	bool strict_ptrace, churns, checkpoints_at_exit;
	bool toggles; /* a console or daemon toggles the hold before each step */
	bool ends_politely;
	bool needs_limit; /* nothing else is sure to end the hold */
	size_t step_count;
	struct step steps[PLAN_MAX_STEPS];
};

extern const char *const plan_way_names[WAY_COUNT];
extern const char *const plan_job_names[JOB_KIND_COUNT];

struct plan plan_make(struct node_kind guest, uint64_t seed, unsigned number);
bool plan_has(const struct plan *plan, enum fault fault);
/* Returns whether the round changes the whole node, so that no other may run beside it. */
bool plan_runs_alone(const struct plan *plan);
bool plan_is_steady_step(const struct plan *plan, const struct step *step);
const char *plan_fault_name(enum fault fault);
const char *plan_format(const struct plan *plan, char *text, size_t size);

#endif
