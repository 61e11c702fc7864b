#include "tracer_faults.h"

#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "find_holder.h"
#include "verdict.h"

#define SHORTEST_STAY_MS 1U
#define LONG_STAY_MS 3600000U
#define US_PER_MS 1000

static bool tracer_has_attached(void)
{
	struct stat printed;

	return stat(ROUND_TRACER_OUTPUT, &printed) == 0 && printed.st_size;
}

static bool tracer_has_tried(struct round *round, struct rank *rank)
{
	(void)rank;
	return node_has_ended(&round->tracer) || tracer_has_attached();
}

static bool start_tracer(struct round *round, struct rank *rank, const struct step *step,
			 unsigned stay_ms)
{
	char stay[16], *enable = step->fault == FAULT_TRACER ? NULL : "enable";

	snprintf(stay, sizeof(stay), "%u", stay_ms);
	unlink(ROUND_TRACER_OUTPUT);
	round->tracer = node_start((char *[]){ "foreign-tracer", rank->pid, stay, enable, NULL },
				   ROUND_TRACER_OUTPUT, ROUND_LOG);
	verdict_await(round, rank, tracer_has_tried, VERDICT_BROKEN, "the tracer does not start");
	if (!tracer_has_attached() && plan_is_steady_step(round->plan, step))
		verdict_fail(round, VERDICT_DISTURBED, "no tracer can attach to the job");
	return tracer_has_attached();
}

/* The supervisor's child is the holder at first, and then the repair that waits for the tracer. */
static bool kill_repair_if_started(struct round *round, struct rank *rank)
{
	struct process_id child = node_first_child(round->supervisor.pid);

	(void)rank;
	return !node_is_alive(round->supervisor) ||
	       (child.pid != round->killed_holder && node_signal_process(child, SIGKILL));
}

/* These tracers stay until the step has done its part. A plain one must end a steady hold. */
static bool stays_for_step(const struct round *round, const struct step *step)
{
	return step->fault == FAULT_DEBUGGER_KILL_REPAIR ||
	       step->fault == FAULT_KILL_SUPERVISOR_DEBUGGER ||
	       (step->fault == FAULT_TRACER && plan_is_steady_step(round->plan, step));
}

bool tracer_faults_inject(struct round *round, struct rank *rank, const struct step *step)
{
	struct process_id holder = find_holder(rank->id);
	bool stays = stays_for_step(round, step);

	if (!node_has_ended(&round->tracer))
		return false;
	round->supervisor = find_supervisor(holder);
	if (step->fault == FAULT_KILL_SUPERVISOR_DEBUGGER)
		node_signal_process(round->supervisor, SIGKILL);
	if (!start_tracer(round, rank, step,
			  stays ? LONG_STAY_MS : SHORTEST_STAY_MS + step->stay_us / US_PER_MS))
		return false;
	/* A claimant that sees its holder die makes a repair of its own. */
	if (step->fault == FAULT_DEBUGGER_KILL_REPAIR)
		node_signal(&round->claimant, SIGKILL);
	if (step->fault == FAULT_DEBUGGER_KILL_HOLDER || step->fault == FAULT_DEBUGGER_KILL_REPAIR)
		node_signal_process(holder, SIGKILL);
	round->killed_holder = holder.pid;
	if (step->fault == FAULT_DEBUGGER_KILL_REPAIR)
		verdict_await(round, rank, kill_repair_if_started, VERDICT_FROZEN,
			      "no repair follows the holder's death");
	else if (step->fault == FAULT_KILL_SUPERVISOR_DEBUGGER)
		verdict_await_no_holder(round, rank);
	else if (stays)
		verdict_await_running(round, rank, "the hold outlasts a tracer's arrival");
	if (stays)
		node_signal(&round->tracer, SIGTERM);
	return step->fault <= FAULT_DEBUGGER || holder.pid;
}
