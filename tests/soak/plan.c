#include "plan.h"

#include "qos/memory.h"
#include "qos/text.h"

/* Delays are spread evenly over the powers of two, from 128 us to a quarter of a second. */
#define SHORTEST_DELAY_US 128U
#define DELAY_OCTAVES 11
/* A tracer stays for this many times such a delay. */
#define STAY_FACTOR 4
#define CONTROL_ONE_IN 10
#define STEADY_ONE_IN 3
#define TRACED_ONE_IN 4

const char *const plan_way_names[WAY_COUNT] = { "suspend", "suspend -- COMMAND", "console",
						"serve" };
const char *const plan_job_names[JOB_KIND_COUNT] = { "gpu-job", "handlers on any thread",
						     "handlers off the main thread", "sigwait",
						     "Python" };

static const unsigned way_weights[WAY_COUNT] = { 37, 37, 16, 10 };
static const unsigned trigger_weights[TRIGGER_COUNT] = { 1, 5, 4, 0 };
static const unsigned job_weights[JOB_KIND_COUNT] = { 48, 18, 12, 12, 10 };

/*
 * Each fault has a weight for gpu-job, for habit-job and for Python, and one as a steady round's
 * first step. Python gets no signal bursts, stops or tracers, which can hide a SIGTERM from its
 * main thread without us. Only gpu-job gets GPU faults, because a checkpoint would not survive
 * those.
 */
static const struct {
	const char *name;
	unsigned plain, habits, python, steady;
} faults[FAULT_COUNT] = {
	[FAULT_KILL_HOLDER] = { "kill holder", 30, 20, 8, 0 },
	[FAULT_STOP_HOLDER] = { "stop holder", 12, 6, 3, 0 },
	[FAULT_TERM_HOLDER] = { "terminate holder", 5, 3, 2, 0 },
	[FAULT_KILL_CLAIMANT] = { "kill claimant", 15, 6, 3, 0 },
	[FAULT_STOP_CLAIMANT] = { "stop claimant", 10, 4, 2, 0 },
	[FAULT_HANG_UP_CLAIMANT] = { "hang up claimant", 5, 2, 1, 0 },
	[FAULT_RESUME] = { "resume", 4, 3, 2, 0 },
	[FAULT_RESUME_ALL] = { "resume --all while the configuration blocks", 2, 0, 0, 0 },
	[FAULT_SECOND_SUSPEND] = { "second suspend", 4, 4, 2, 0 },
	[FAULT_BAD_REGEX] = { "suspend with a crashing regex", 2, 0, 0, 0 },
	[FAULT_AIM_AT_BYSTANDER] = { "suspend bystander", 3, 2, 1, 0 },
	[FAULT_END_REQUEST] = { "end the request, count compute units", 200, 100, 0, 0 },
	[FAULT_AIM_AT_LAST_SLOT] = { "suspend a job with the last SDMA slot", 2, 1, 0, 0 },
	[FAULT_TAKE_LAST_SLOT] = { "a held job takes the last SDMA slot", 2, 1, 0, 0 },
	[FAULT_AIM_AT_UNACQUIRED] = { "suspend a job with an unacquired GPU", 4, 2, 0, 0 },
	[FAULT_AIM_AT_CONTEXT] = { "snapshot and suspend a secondary context", 8, 4, 0, 0 },
	[FAULT_AIM_AT_ORPHAN] = { "suspend an online process without its launcher", 60, 40, 0, 0 },
	[FAULT_REMOVE_CONTROL_FOLDER] = { "remove control folder, suspend bystander", 60, 40, 0,
					  0 },
	[FAULT_HANG_GPU] = { "hang scheduler", 1, 0, 0, 0 },
	[FAULT_SIGNALS] = { "signal job", 20, 10, 0, 0 },
	[FAULT_PAUSE_JOB] = { "stop and continue job", 8, 6, 0, 0 },
	[FAULT_FORK] = { "fork", 8, 4, 0, 0 },
	[FAULT_CREATE_QUEUE] = { "create queue", 12, 0, 0, 0 },
	[FAULT_DESTROY_QUEUE] = { "destroy queue", 12, 0, 0, 0 },
	[FAULT_EVICT] = { "evict", 8, 0, 0, 0 },
	[FAULT_VM_FAULT] = { "VM fault", 4, 0, 0, 0 },
	[FAULT_IGNORED_SIGNALS] = { "ignored signals", 2, 5, 0, 3 },
	[FAULT_HANDLED_FAULTS] = { "handled faults", 0, 8, 0, 3 },
	[FAULT_TIMER] = { "interval timer", 0, 8, 0, 2 },
	[FAULT_CHECKPOINT] = { "checkpoint at USR1", 0, 10, 12, 3 },
	[FAULT_EXEC] = { "exec from another thread", 0, 10, 0, 1 },
	[FAULT_END_MAIN_THREAD] = { "main thread exits", 0, 10, 0, 1 },
	[FAULT_TRACER] = { "foreign tracer", 6, 8, 0, 3 },
	[FAULT_DEBUGGER] = { "foreign debugger", 5, 6, 0, 3 },
	[FAULT_DEBUGGER_KILL_HOLDER] = { "foreign debugger, kill holder", 4, 5, 0, 3 },
	[FAULT_DEBUGGER_KILL_REPAIR] = { "foreign debugger, kill all but supervisor", 3, 4, 0, 3 },
	[FAULT_KILL_SUPERVISOR_DEBUGGER] = { "kill supervisor, foreign debugger", 0, 1, 0, 3 },
	[FAULT_TERM_JOB] = { "terminate job", 12, 5, 4, 1 },
	[FAULT_FINISH_JOB] = { "job ends", 14, 0, 0, 0 },
	[FAULT_KILL_JOB] = { "kill job, reuse pid", 6, 3, 1, 0 },
	[FAULT_CANCEL_AS_SLURM] = { "CONT and TERM", 3, 8, 30, 2 },
	[FAULT_CANCEL_AS_SYSTEMD] = { "TERM and CONT", 3, 8, 20, 2 },
	[FAULT_CRASH] = { "crash, reuse pid", 0, 6, 0, 1 },
	[FAULT_REUSE_PID] = { "reuse pid while holder is stopped", 3, 3, 0, 1 },
};

/* SplitMix64, so that a seed means the same with every C library. */
static unsigned random_below(uint64_t *state, unsigned limit)
{
	uint64_t value = *state += 0x9e3779b97f4a7c15;

	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
	value = (value ^ value >> 27) * 0x94d049bb133111eb;
	return (unsigned)((value ^ value >> 31) % limit);
}

static unsigned choose(uint64_t *state, const unsigned *weights, size_t count)
{
	unsigned total = 0, choice = 0;

	for_each(weight, weights, count)
		total += *weight;
	for (unsigned left = random_below(state, total); left >= weights[choice]; choice++)
		left -= weights[choice];
	return choice;
}

static unsigned random_delay_us(uint64_t *state)
{
	unsigned octave = SHORTEST_DELAY_US << random_below(state, DELAY_OCTAVES);

	return octave + random_below(state, octave);
}

/* These rely on a `serve` that no earlier fault has ended. */
static bool needs_daemon(enum fault fault)
{
	return fault == FAULT_AIM_AT_ORPHAN || fault == FAULT_REMOVE_CONTROL_FOLDER ||
	       fault == FAULT_END_REQUEST;
}

static bool fits_guest(struct node_kind guest, enum fault fault)
{
	switch (fault) {
	case FAULT_END_REQUEST:
		return guest.is_gfx11;
	case FAULT_AIM_AT_CONTEXT:
		return guest.has_secondary_contexts && !guest.is_gfx11;
	case FAULT_AIM_AT_LAST_SLOT:
	case FAULT_TAKE_LAST_SLOT:
		return !guest.is_gfx11; /* These name the SDMA engines of the default GPU. */
	default:
		return true;
	}
}

static unsigned weigh_fault(const struct plan *plan, enum fault fault, bool is_first)
{
	unsigned weight = faults[fault].habits;

	if (plan->job == JOB_PLAIN)
		weight = faults[fault].plain;
	else if (plan->job == JOB_PYTHON)
		weight = faults[fault].python;
	if (!fits_guest(plan->guest, fault))
		return 0;
	/* A program that reads `mqds` can miss a queue that is made after its guard has looked. */
	if (fault == FAULT_AIM_AT_CONTEXT && plan->way >= WAY_CONSOLE)
		return 0;
	if (fault == FAULT_KILL_SUPERVISOR_DEBUGGER && !(plan->is_steady && is_first))
		return 0;
	/* Under a launcher, a second job would count as one more rank of the first. */
	if (fault >= FAULT_AIM_AT_LAST_SLOT && fault <= FAULT_AIM_AT_ORPHAN && plan->ranks > 1)
		return 0;
	if (needs_daemon(fault) && !(plan->way == WAY_SERVE && is_first))
		return 0;
	if (!plan->is_steady || !weight)
		return weight;
	/* A stopped claimant needs a short limit, which a steady round must not have. */
	if (fault == FAULT_STOP_CLAIMANT)
		return 0;
	return is_first ? faults[fault].steady : weight;
}

static struct step make_step(uint64_t *state, const struct plan *plan, bool is_first)
{
	unsigned weights[FAULT_COUNT];
	struct step step;

	for (int fault = 0; fault < FAULT_COUNT; fault++)
		weights[fault] = weigh_fault(plan, (enum fault)fault, is_first);
	step.fault = (enum fault)choose(state, weights, FAULT_COUNT);
	step.delay_us = random_delay_us(state);
	step.stay_us = random_delay_us(state) * STAY_FACTOR;
	step.rank = random_below(state, plan->ranks);
	return step;
}

bool plan_has(const struct plan *plan, enum fault fault)
{
	for_each(step, plan->steps, plan->step_count)
		if (step->fault == fault)
			return true;
	return false;
}

bool plan_runs_alone(const struct plan *plan)
{
	return plan_has(plan, FAULT_HANG_GPU) || plan_has(plan, FAULT_REMOVE_CONTROL_FOLDER) ||
	       plan_has(plan, FAULT_RESUME_ALL) || plan_has(plan, FAULT_AIM_AT_CONTEXT);
}

bool plan_is_steady_step(const struct plan *plan, const struct step *step)
{
	return plan->is_steady && step == plan->steps;
}

/* A short limit would hide a hold that fails to end for any other reason. */
static bool needs_limit(const struct plan *plan)
{
	bool job_ends = false;

	for_each(step, plan->steps, plan->step_count)
		job_ends |= step->fault >= FAULT_TERM_JOB && step->fault != FAULT_REUSE_PID;
	if (job_ends && plan->ranks == 1)
		return false;
	return plan->way == WAY_SUSPEND || plan_has(plan, FAULT_STOP_CLAIMANT);
}

/*
 * Once a debugger has taken a hold over, only the main thread's tracer can end it. If that thread
 * then exits, the driver takes no call from anyone, as CAVEATS in the manual says. So the debugger
 * of such a round only traces.
 */
static void avoid_unrepairable_pair(struct plan *plan)
{
	if (!plan_has(plan, FAULT_END_MAIN_THREAD))
		return;
	for_each(step, plan->steps, plan->step_count)
		if (step->fault >= FAULT_DEBUGGER && step->fault < FAULT_TERM_JOB)
			step->fault = FAULT_TRACER;
}

/*
 * Tracing changes how a job takes signals and how its main thread exits, but a random delay seldom
 * falls into that moment. So this makes the first fault one of those, and aims it there.
 */
static void aim_at_tracing(uint64_t *state, struct plan *plan)
{
	static const enum fault habits[] = {
		FAULT_END_MAIN_THREAD, FAULT_END_MAIN_THREAD, FAULT_EXEC,
		FAULT_KILL_JOB,	       FAULT_CRASH,	      FAULT_CANCEL_AS_SLURM
	};

	plan->trigger = TRIGGER_TRACED;
	plan->way = WAY_COMMAND;
	plan->checkpoints_at_exit = false;
	plan->step_count = 1;
	plan->steps[0].delay_us = 0;
	plan->steps[0].fault = plan->job == JOB_PYTHON
				       ? FAULT_CANCEL_AS_SLURM
				       : habits[random_below(state, ARRAY_SIZE(habits))];
}

struct plan plan_make(struct node_kind guest, uint64_t seed, unsigned number)
{
	uint64_t state = seed << 32 ^ number;
	struct plan plan = { .guest = guest, .number = number, .strict_ptrace = number % 2 };

	plan.job = (enum job_kind)choose(&state, job_weights, JOB_KIND_COUNT);
	plan.is_control = !random_below(&state, CONTROL_ONE_IN);
	plan.is_steady = plan.job != JOB_PLAIN && !random_below(&state, STEADY_ONE_IN);
	plan.way = plan.is_steady ? WAY_COMMAND : (enum way)choose(&state, way_weights, WAY_COUNT);
	plan.trigger = (enum trigger)choose(&state, trigger_weights, TRIGGER_COUNT);
	plan.ranks = plan.job != JOB_PLAIN || random_below(&state, 5) ? 1 : PLAN_MAX_RANKS;
	plan.churns = plan.job == JOB_PLAIN && !random_below(&state, 16);
	plan.checkpoints_at_exit = plan.job != JOB_PLAIN && random_below(&state, 2);
	plan.ends_politely = random_below(&state, 2);
	plan.step_count = 1 + random_below(&state, PLAN_MAX_STEPS);
	for_each(step, plan.steps, plan.step_count)
		*step = make_step(&state, &plan, step == plan.steps);
	if (plan.job != JOB_PLAIN && !plan.is_steady && !random_below(&state, TRACED_ONE_IN))
		aim_at_tracing(&state, &plan);
	/* Once the supervisor is dead, a job that is taken over cannot lose its holder too. */
	if (plan.steps[0].fault == FAULT_KILL_SUPERVISOR_DEBUGGER)
		plan.step_count = 1;
	avoid_unrepairable_pair(&plan);
	plan.toggles = plan.way >= WAY_CONSOLE && random_below(&state, 2);
	/* A signal ends only the holds that exist, so a later one would rightly stop a checkpoint.
	 */
	if (plan.is_steady || plan.checkpoints_at_exit || plan_has(&plan, FAULT_CHECKPOINT)) {
		plan.trigger = TRIGGER_HELD;
		plan.toggles &= plan.way == WAY_SERVE;
	}
	if (needs_daemon(plan.steps[0].fault))
		plan.trigger = TRIGGER_HELD;
	plan.needs_limit = needs_limit(&plan);
	return plan;
}

const char *plan_fault_name(enum fault fault)
{
	return faults[fault].name;
}

const char *plan_format(const struct plan *plan, char *text, size_t size)
{
	static const char *const triggers[TRIGGER_COUNT] = { "started", "attached", "held",
							     "traced" };

	text_format(text, size, "%s, %s, %s rule, %u rank%s%s%s%s%s%s; once %s",
		    plan_job_names[plan->job],
		    plan->is_control ? "CONTROL" : plan_way_names[plan->way],
		    plan->strict_ptrace ? "strict" : "mainline", plan->ranks,
		    text_plural(plan->ranks), plan->churns ? ", churning" : "",
		    plan->checkpoints_at_exit ? ", checkpoint at exit" : "",
		    plan->is_steady ? ", steady" : "", plan->toggles ? ", toggling" : "",
		    plan->needs_limit ? ", short limit" : "", triggers[plan->trigger]);
	for_each(step, plan->steps, plan->step_count)
		text_append(text, size, ", +%u us %s [%u]", step->delay_us,
			    plan_fault_name(step->fault), step->rank);
	return text;
}
