#include "round.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "claimant.h"
#include "faults.h"
#include "qos/clock.h"
#include "qos/memory.h"

#define LOOK_US 40000
#define TRIGGER_LOOK_US 8000
/* A hold with a short limit can come and go between two looks. */
#define HELD_TIMEOUT_NS (3 * NS_PER_S)

typedef bool condition(struct round *round, struct rank *rank);

static bool is_gone(struct process_id id)
{
	return !process_id_equal(node_identify(id.pid), id);
}

static _Noreturn void finish(struct round *round, enum verdict verdict)
{
	for_each(holder, round->stopped_holders, round->stopped_count)
		if (!is_gone(*holder))
			kill(holder->pid, SIGKILL);
	node_discard(&round->claimant);
	node_discard(&round->pid_successor);
	for_each(command, round->commands, round->command_count)
		node_discard(command);
	for_each(rank, round->ranks, round->plan->ranks) {
		round->lane->totals->signals += rank->signals;
		node_discard(&rank->process);
	}
	round->lane->totals->seized += round->was_seized;
	round->lane->totals->held += round->was_held;
	exit((int)verdict);
}

static _Noreturn void fail(struct round *round, enum verdict verdict, const char *what)
{
	char text[8192];

	printf("round %u: %s\n  %s\n", round->plan->number, what,
	       plan_format(round->plan, text, sizeof(text)));
	for_each(rank, round->ranks, round->plan->ranks) {
		pid_t pid = rank->process.pid;

		printf("job %d: wait status %#x, tracer %d, %u of %u queues mapped\n", pid,
		       rank->process.status, node_tracer(pid),
		       node_mapped_queues(round->lane->gpu, pid), node_queues(pid));
		node_print_stacks(pid);
		node_print_stacks(node_tracer(pid));
	}
	node_print_stacks(round->claimant.pid);
	if (files_read(AT_FDCWD, text, sizeof(text), ROUND_LOG) > 0)
		puts(text);
	finish(round, verdict);
}

/* The next process with a killed job's pid is one that nobody asked to hold. */
static void watch_bystanders(struct round *round)
{
	struct rank *first = &round->ranks[0];

	if (first->ending_signal == SIGKILL && !round->pid_successor.pid && !round->has_hung_gpu &&
	    node_has_ended(&first->process))
		round->pid_successor = node_start_bystander(round->lane->gpu, first->process.pid);
	if (node_tracer(round->lane->bystander))
		fail(round, VERDICT_WRONG_PROCESS, "the bystander is traced");
	if (round->pid_successor.pid &&
	    (node_has_ended(&round->pid_successor) || node_tracer(round->pid_successor.pid)))
		fail(round, VERDICT_WRONG_PROCESS, "the next owner of the job's pid was hit");
}

static void await(struct round *round, struct rank *rank, condition *is_met, enum verdict otherwise,
		  const char *what)
{
	int64_t give_up_ns = clock_now_ns(&system_clock) + round->lane->timeout_ns;

	for (;;) {
		bool is_late = clock_now_ns(&system_clock) > give_up_ns;

		claimant_drain(round);
		watch_bystanders(round);
		if (is_met(round, rank))
			return;
		if (is_late)
			fail(round, otherwise, what);
		usleep(LOOK_US);
	}
}

static void start_rank(struct round *round, struct rank *rank)
{
	char gpu[16], queues[16], *churn = round->plan->churns ? "--churn" : NULL;
	char *arguments[] = { "gpu-job", "--name",     round->name,
			      "--gpus",	 gpu,	       "--queues",
			      queues,	 "--progress", rank->progress_path,
			      churn,	 NULL };

	snprintf(gpu, sizeof(gpu), "%u", round->lane->gpu);
	snprintf(queues, sizeof(queues), "%d", ROUND_FIRST_QUEUES);
	snprintf(rank->progress_path, sizeof(rank->progress_path), "progress%d",
		 rank != round->ranks);
	snprintf(rank->signals_path, sizeof(rank->signals_path), "signals%d", rank != round->ranks);
	rank->process = node_start(arguments, rank->signals_path, ROUND_LOG);
	/* A churning job never sleeps, and the races that it provokes need it to be preempted. */
	if (churn)
		setpriority(PRIO_PROCESS, (id_t)rank->process.pid, PRIO_MAX - 1);
	snprintf(rank->pid, sizeof(rank->pid), "%d", rank->process.pid);
}

static bool is_ready(struct round *round, struct rank *rank)
{
	if (node_has_ended(&rank->process))
		fail(round, VERDICT_BROKEN, "the job did not start");
	return access(rank->progress_path, F_OK) == 0;
}

static void observe_hold(struct round *round)
{
	struct rank *rank = &round->ranks[0];

	if (round->was_held || rank->ending_signal || rank->evictions || rank->has_faulted ||
	    !node_tracer(rank->process.pid))
		return;
	round->was_seized = true;
	/* A preemption takes everyone off, so the bystander must be on. */
	round->was_held = !node_mapped_queues(round->lane->gpu, rank->process.pid) &&
			  node_mapped_queues(round->lane->gpu, round->lane->bystander) &&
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
			fail(round, VERDICT_BROKEN, "the hold failed before any fault");
		if (!round->was_seized || round->plan->way == WAY_SERVE)
			claimant_request_hold(round);
		if (round->was_seized) {
			give_up_ns = MIN(give_up_ns, now_ns + HELD_TIMEOUT_NS);
			if (round->plan->trigger == TRIGGER_SEIZED || now_ns > give_up_ns)
				return;
		} else if (has_ended) {
			return;
		} else if (now_ns > give_up_ns) {
			fail(round, VERDICT_BROKEN, "no holder came");
		}
		usleep(TRIGGER_LOOK_US);
	}
}

static bool stopped_holders_are_gone(struct round *round, struct rank *rank)
{
	(void)rank;
	for_each(holder, round->stopped_holders, round->stopped_count)
		if (!is_gone(*holder))
			return false;
	return true;
}

static bool has_exited(struct round *round, struct rank *rank)
{
	(void)round;
	return node_has_ended(&rank->process);
}

/* A call that meets a hung scheduler fails, with no holder too, and gpu-job then gives up. */
static bool gave_up_on_gpu(const struct round *round, const struct rank *rank)
{
	return round->has_hung_gpu && rank->process.has_ended &&
	       rank->process.status == W_EXITCODE(EXIT_FAILURE, 0);
}

static bool is_running(struct round *round, struct rank *rank)
{
	pid_t pid = rank->process.pid;
	uint64_t before = rank->progress;

	if (node_has_ended(&rank->process) && !gave_up_on_gpu(round, rank))
		fail(round, VERDICT_KILLED, "the job ended unasked");
	/* The driver itself keeps these off the GPU. A suspended queue would still block the exit.
	 */
	if (rank->has_faulted || round->has_hung_gpu)
		return true;
	if (node_mapped_queues(round->lane->gpu, pid) < MAX(node_queues(pid), 1U) ||
	    !files_read_u64(AT_FDCWD, &rank->progress, "%s", rank->progress_path)) {
		rank->progress = 0;
		return false;
	}
	return before && rank->progress > before;
}

static void await_running(struct round *round, struct rank *rank, const char *what)
{
	rank->progress = 0;
	await(round, rank, is_running, VERDICT_FROZEN, what);
}

static bool is_untraced(struct round *round, struct rank *rank)
{
	(void)round;
	return node_has_ended(&rank->process) || !node_tracer(rank->process.pid);
}

static bool has_ended_well(struct round *round, struct soak_child *program)
{
	if (!node_has_ended(program))
		return false;
	int signal = WIFSIGNALED(program->status) ? WTERMSIG(program->status) : 0;

	if (signal && signal != SIGKILL && signal != SIGTERM && signal != SIGHUP)
		fail(round, VERDICT_BROKEN, "gputop-qos crashed");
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
	struct stat counted;

	await(round, rank, has_exited, VERDICT_HUNG, "the job does not exit");
	if (rank->ending_signal == SIGKILL || gave_up_on_gpu(round, rank))
		return;
	if (rank->process.status)
		fail(round, VERDICT_KILLED, "the job did not exit cleanly");
	if (stat(rank->signals_path, &counted) || counted.st_size != rank->signals)
		fail(round, VERDICT_SIGNAL_LOST, "the job did not get each of its signals once");
}

/* Nothing here runs `resume`: the job must come free by itself. */
static void check_recovery(struct round *round)
{
	const struct plan *plan = round->plan;

	await(round, NULL, stopped_holders_are_gone, VERDICT_FROZEN, "a stopped holder stays");
	for_each(rank, round->ranks, plan->ranks) {
		if (rank->ending_signal)
			await_clean_exit(round, rank);
		else if (round->is_claimant_stopped)
			await_running(round, rank, "the job waits for a stopped claimant");
	}
	claimant_end(round);
	await(round, NULL, programs_have_ended, VERDICT_BROKEN, "gputop-qos does not end");
	for_each(rank, round->ranks, plan->ranks) {
		if (rank->ending_signal)
			continue;
		await(round, rank, is_untraced, VERDICT_FROZEN, "a holder stays");
		await_running(round, rank, "the job does not run again");
	}
	for_each(rank, round->ranks, plan->ranks) {
		if (!rank->ending_signal && node_signal(&rank->process, SIGTERM))
			await_clean_exit(round, rank);
	}
}

static bool bystander_is_on(struct round *round, struct rank *rank)
{
	(void)rank;
	return round->has_hung_gpu || node_mapped_queues(round->lane->gpu, round->lane->bystander);
}

void round_play(const struct plan *plan, const struct lane *lane)
{
	struct round round = { .plan = plan, .lane = lane, .terminal_fd = -1, .gate_fd = -1 };

	snprintf(round.name, sizeof(round.name), "job%ux", plan->number);
	if (plan->ranks > 1)
		prctl(PR_SET_NAME, "mpirun");
	for_each(rank, round.ranks, plan->ranks)
		start_rank(&round, rank);
	for_each(rank, round.ranks, plan->ranks)
		await(&round, rank, is_ready, VERDICT_BROKEN, "the job makes no queues");
	claimant_start(&round);
	await_trigger(&round);
	for_each(step, plan->steps, plan->step_count) {
		if (plan->toggles)
			claimant_toggle(&round);
		usleep(step->delay_us);
		observe_hold(&round);
		lane->totals->faults[step->fault] += faults_inject(&round, step);
		watch_bystanders(&round);
	}
	faults_undo(&round);
	check_recovery(&round);
	await(&round, NULL, bystander_is_on, VERDICT_WRONG_PROCESS, "the bystander is off the GPU");
	finish(&round, VERDICT_PASSED);
}
