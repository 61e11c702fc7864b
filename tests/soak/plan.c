#include "plan.h"

#include "qos/memory.h"
#include "qos/text.h"

/* Delays are spread evenly over the powers of two, from 128 us to a quarter of a second. */
#define SHORTEST_DELAY_US 128U
#define DELAY_OCTAVES 11

const char *const plan_way_names[WAY_COUNT] = { "suspend", "suspend -- COMMAND", "console",
						"serve" };

static const unsigned way_weights[WAY_COUNT] = { 37, 37, 16, 10 };
static const unsigned trigger_weights[TRIGGER_COUNT] = { 1, 5, 4 };

static const struct {
	const char *name;
	unsigned weight;
} faults[FAULT_COUNT] = {
	[FAULT_KILL_HOLDER] = { "kill holder", 30 },
	[FAULT_STOP_HOLDER] = { "stop holder", 12 },
	[FAULT_TERM_HOLDER] = { "terminate holder", 5 },
	[FAULT_KILL_CLAIMANT] = { "kill claimant", 15 },
	[FAULT_STOP_CLAIMANT] = { "stop claimant", 10 },
	[FAULT_HANG_UP_CLAIMANT] = { "hang up claimant", 5 },
	[FAULT_RESUME] = { "resume", 6 },
	[FAULT_SECOND_SUSPEND] = { "second suspend", 6 },
	[FAULT_AIM_AT_BYSTANDER] = { "suspend bystander", 2 },
	[FAULT_HANG_GPU] = { "hang scheduler", 1 },
	[FAULT_SIGNALS] = { "signal job", 20 },
	[FAULT_PAUSE_JOB] = { "stop and continue job", 8 },
	[FAULT_FORK] = { "fork", 8 },
	[FAULT_CREATE_QUEUE] = { "create queue", 12 },
	[FAULT_DESTROY_QUEUE] = { "destroy queue", 12 },
	[FAULT_EVICT] = { "evict", 8 },
	[FAULT_VM_FAULT] = { "VM fault", 4 },
	[FAULT_TERM_JOB] = { "terminate job", 14 },
	[FAULT_FINISH_JOB] = { "job ends", 14 },
	[FAULT_KILL_JOB] = { "kill job, reuse pid", 6 },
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

static struct step make_step(uint64_t *state, unsigned ranks)
{
	unsigned weights[FAULT_COUNT],
		octave = SHORTEST_DELAY_US << random_below(state, DELAY_OCTAVES);
	struct step step;

	for (size_t i = 0; i < FAULT_COUNT; i++)
		weights[i] = faults[i].weight;
	step.fault = (enum fault)choose(state, weights, FAULT_COUNT);
	step.delay_us = octave + random_below(state, octave);
	step.rank = random_below(state, ranks);
	return step;
}

bool plan_has(const struct plan *plan, enum fault fault)
{
	for_each(step, plan->steps, plan->step_count)
		if (step->fault == fault)
			return true;
	return false;
}

/* A short limit would hide a hold that fails to end for any other reason. */
static bool needs_limit(const struct plan *plan)
{
	bool job_ends = plan_has(plan, FAULT_TERM_JOB) || plan_has(plan, FAULT_FINISH_JOB) ||
			plan_has(plan, FAULT_KILL_JOB);

	if (job_ends && plan->ranks == 1)
		return false;
	return plan->way == WAY_SUSPEND || plan_has(plan, FAULT_STOP_CLAIMANT);
}

struct plan plan_make(uint64_t seed, unsigned number)
{
	uint64_t state = seed << 32 ^ number;
	struct plan plan = { .number = number, .strict_ptrace = number % 2 };

	plan.way = (enum way)choose(&state, way_weights, WAY_COUNT);
	plan.trigger = (enum trigger)choose(&state, trigger_weights, TRIGGER_COUNT);
	plan.ranks = random_below(&state, 5) ? 1 : PLAN_MAX_RANKS;
	plan.churns = !random_below(&state, 16);
	plan.ends_politely = random_below(&state, 2);
	plan.step_count = 1 + random_below(&state, PLAN_MAX_STEPS);
	for_each(step, plan.steps, plan.step_count)
		*step = make_step(&state, plan.ranks);
	plan.toggles = plan.way >= WAY_CONSOLE && random_below(&state, 2);
	plan.needs_limit = needs_limit(&plan);
	return plan;
}

const char *plan_fault_name(enum fault fault)
{
	return faults[fault].name;
}

const char *plan_format(const struct plan *plan, char *text, size_t size)
{
	static const char *const triggers[TRIGGER_COUNT] = { "started", "seized", "held" };

	text_format(text, size, "%s, %s rule, %u rank%s%s%s%s; once %s", plan_way_names[plan->way],
		    plan->strict_ptrace ? "strict" : "mainline", plan->ranks,
		    text_plural(plan->ranks), plan->churns ? ", churning" : "",
		    plan->toggles ? ", toggling" : "", plan->needs_limit ? ", short limit" : "",
		    triggers[plan->trigger]);
	for_each(step, plan->steps, plan->step_count)
		text_append(text, size, ", +%u us %s [%u]", step->delay_us,
			    plan_fault_name(step->fault), step->rank);
	return text;
}
