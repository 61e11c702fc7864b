#include "round.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "claimant.h"
#include "faults.h"
#include "find_holder.h"
#include "habit_faults.h"
#include "job.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "seizes.h"
#include "verdict.h"

#define TRIGGER_LOOK_US 8000
#define TRACING_LOOK_US 300
#define LOOKS_PER_HOLD_CHECK 50
/* A hold with a short limit can come and go between two looks. */
#define HELD_TIMEOUT_NS (3 * NS_PER_S)

static bool is_ready(struct round *round, struct rank *rank)
{
	if (node_has_ended(&rank->process))
		verdict_fail(round, VERDICT_BROKEN, "the job did not start");
	return access(rank->progress_path, F_OK) == 0 &&
	       (round->plan->job == JOB_PLAIN || job_count_marks(rank, MARK_READY));
}

static void observe_hold(struct round *round)
{
	struct rank *rank = &round->ranks[0];

	if (round->was_held || rank->ending_signal || rank->evictions || rank->has_faulted ||
	    !find_holder(rank->id).pid)
		return;
	round->was_seized = true;
	/* A preemption takes everyone off, so the bystander must be on. */
	round->was_held = !node_mapped_queues(round->lane->gpu, rank->process.pid) &&
			  node_mapped_queues(round->lane->gpu, round->lane->bystander.pid) &&
			  !node_mapped_queues(round->lane->gpu, rank->process.pid);
}

static void await_trigger(struct round *round)
{
	int64_t give_up_ns = clock_now_ns(&system_clock) + round->lane->timeout_ns;

	while (round->plan->trigger != TRIGGER_STARTED && !round->was_held) {
		bool has_ended = node_has_ended(&round->claimant);
		int64_t now_ns = clock_now_ns(&system_clock);

		claimant_drain(round);
		observe_hold(round);
		if (has_ended && round->claimant.status)
			verdict_fail(round, VERDICT_BROKEN, "the hold failed before any fault");
		if (!round->was_seized || round->plan->way == WAY_SERVE)
			claimant_request_hold(round);
		if (round->was_seized) {
			give_up_ns = MIN(give_up_ns, now_ns + HELD_TIMEOUT_NS);
			if (round->plan->trigger == TRIGGER_SEIZED || now_ns > give_up_ns)
				return;
		} else if (has_ended) {
			return;
		} else if (now_ns > give_up_ns) {
			verdict_fail(round, VERDICT_BROKEN, "no holder came");
		}
		usleep(TRIGGER_LOOK_US);
	}
}

/* A holder traces its job while it attaches, which can be over between two looks. */
static void await_tracing(struct round *round)
{
	struct rank *rank = &round->ranks[0];
	int64_t give_up_ns = clock_now_ns(&system_clock) + round->lane->timeout_ns;

	for (unsigned look = 1; !node_tracer(rank->process.pid); look++) {
		if (look % LOOKS_PER_HOLD_CHECK == 0) {
			if (claimant_has_started_command(round))
				return;
			if (clock_now_ns(&system_clock) > give_up_ns)
				verdict_fail(round, VERDICT_BROKEN, "no holder came");
		}
		usleep(TRACING_LOOK_US);
	}
	round->was_seized = true;
	round->lane->totals->met_tracing++;
}

static bool hold_is_in_place(struct round *round, struct rank *rank)
{
	(void)rank;
	return claimant_has_started_command(round);
}

static bool stopped_holders_are_gone(struct round *round, struct rank *rank)
{
	(void)rank;
	for_each(holder, round->stopped_holders, round->stopped_count)
		if (node_is_alive(*holder))
			return false;
	return true;
}

static bool is_left_alone(struct round *round, struct rank *rank)
{
	(void)round;
	return node_has_ended(&rank->process) ||
	       (!find_holder(rank->id).pid && !node_tracer(rank->process.pid));
}

static bool has_ended_well(struct round *round, struct soak_child *program)
{
	if (!node_has_ended(program))
		return false;
	int signal = WIFSIGNALED(program->status) ? WTERMSIG(program->status) : 0;

	if (signal && signal != SIGKILL && signal != SIGTERM && signal != SIGHUP)
		verdict_fail(round, VERDICT_BROKEN, "gputop-qos crashed");
	return true;
}

static bool programs_have_ended(struct round *round, struct rank *rank)
{
	(void)rank;
	for_each(command, round->commands, round->command_count)
		if (!has_ended_well(round, command))
			return false;
	return has_ended_well(round, &round->claimant);
}

static void await_clean_exit(struct round *round, struct rank *rank)
{
	verdict_await_exit(round, rank);
	if (rank->ending_signal == SIGKILL || verdict_gave_up_on_gpu(round, rank))
		return;
	if (rank->ending_signal == SIGSEGV) {
		if (!WIFSIGNALED(rank->process.status) || WTERMSIG(rank->process.status) != SIGSEGV)
			verdict_fail(round, VERDICT_KILLED, "the job did not die of its own crash");
		return;
	}
	if (rank->process.status)
		verdict_fail(round, VERDICT_KILLED, "the job did not exit cleanly");
	if (job_count_marks(rank, MARK_COUNTED) != rank->signals)
		verdict_fail(round, VERDICT_SIGNAL_LOST,
			     "the job did not get each of its signals once");
}

/* Nothing here runs `resume`: the job must come free by itself. */
static void check_recovery(struct round *round)
{
	const struct plan *plan = round->plan;

	verdict_await(round, NULL, stopped_holders_are_gone, VERDICT_FROZEN,
		      "a stopped holder stays");
	for_each(rank, round->ranks, plan->ranks) {
		if (rank->ending_signal)
			await_clean_exit(round, rank);
		else if (round->is_claimant_stopped)
			verdict_await_running(round, rank, "the job waits for a stopped claimant");
	}
	claimant_end(round);
	verdict_await(round, NULL, programs_have_ended, VERDICT_BROKEN, "gputop-qos does not end");
	for_each(rank, round->ranks, plan->ranks) {
		if (rank->ending_signal)
			continue;
		verdict_await(round, rank, is_left_alone, VERDICT_FROZEN, "a holder stays");
		verdict_await_running(round, rank, "the job does not run again");
	}
	for_each(rank, round->ranks, plan->ranks) {
		if (!rank->ending_signal && plan->job != JOB_PLAIN && !round->has_hung_gpu)
			habit_faults_await_counted(round, rank);
		if (!rank->ending_signal && node_signal(&rank->process, SIGTERM))
			await_clean_exit(round, rank);
	}
}

static bool bystanders_are_on(struct round *round, struct rank *rank)
{
	(void)rank;
	return round->has_hung_gpu ||
	       (node_mapped_queues(round->lane->gpu, round->lane->bystander.pid) &&
		(!round->pid_successor.pid ||
		 node_mapped_queues(round->lane->gpu, round->pid_successor.pid)));
}

static void check_successor_was_never_seized(struct round *round)
{
	verdict_await_no_holder(round, round->ranks);
	if (seizes_count(round->pid_successor.pid) != round->successor_seizes)
		verdict_fail(round, VERDICT_WRONG_PROCESS,
			     "the next owner of the job's pid was seized");
}

void round_play(const struct plan *plan, const struct lane *lane)
{
	struct round round = { .plan = plan, .lane = lane, .terminal_fd = -1, .gate_fd = -1 };

	snprintf(round.name, sizeof(round.name), "job%dx", getpid());
	if (plan->ranks > 1)
		prctl(PR_SET_NAME, "mpirun");
	for_each(rank, round.ranks, plan->ranks)
		job_start_rank(&round, rank);
	for_each(rank, round.ranks, plan->ranks)
		verdict_await(&round, rank, is_ready, VERDICT_BROKEN, "the job makes no queues");
	if (!plan->is_control) {
		claimant_start(&round);
		if (plan->trigger == TRIGGER_TRACED)
			await_tracing(&round);
		else
			await_trigger(&round);
	}
	if (plan->is_steady && !plan->is_control)
		verdict_await(&round, NULL, hold_is_in_place, VERDICT_BROKEN, "no hold is placed");
	for_each(step, plan->steps, plan->step_count) {
		if (plan->toggles && !plan->is_control)
			claimant_toggle(&round);
		if (step->delay_us) {
			usleep(step->delay_us);
			observe_hold(&round);
		}
		lane->totals->faults[plan->is_control][step->fault] += faults_inject(&round, step);
		verdict_check_bystanders(&round);
	}
	faults_undo(&round);
	check_recovery(&round);
	verdict_await(&round, NULL, bystanders_are_on, VERDICT_WRONG_PROCESS,
		      "a bystander is off the GPU");
	if (round.pid_successor.pid)
		check_successor_was_never_seized(&round);
	verdict_give(&round, VERDICT_PASSED);
}
