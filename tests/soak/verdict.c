#include "verdict.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "claimant.h"
#include "find_holder.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "seizes.h"

#define LOOK_US 40000

_Noreturn void verdict_give(struct round *round, enum verdict verdict)
{
	for_each(holder, round->stopped_holders, round->stopped_count)
		node_signal_process(*holder, SIGKILL);
	node_discard(&round->tracer);
	node_discard(&round->claimant);
	node_discard(&round->pid_successor);
	node_discard(&round->second_job.process);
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

_Noreturn void verdict_fail(struct round *round, enum verdict verdict, const char *what)
{
	char text[8192];

	printf("round %u: %s\n  %s\n", round->plan->number, what,
	       plan_format(round->plan, text, sizeof(text)));
	for_each(rank, round->ranks, round->plan->ranks) {
		pid_t pid = rank->process.pid, holder = find_holder(rank->id).pid;

		printf("job %d: wait status %#x, holder %d, tracer %d, %u of %u queues mapped\n",
		       pid, rank->process.status, holder, node_tracer(pid),
		       node_mapped_queues(round->lane->gpu, pid), node_queues(pid));
		node_print_stacks(pid);
		node_print_stacks(holder);
	}
	node_print_stacks(round->claimant.pid);
	node_print_gpu_users(round->lane->gpu);
	if (files_read(AT_FDCWD, text, sizeof(text), ROUND_LOG) > 0)
		puts(text);
	verdict_give(round, verdict);
}

static bool is_touched(struct process_id id)
{
	return node_tracer(id.pid) || find_holder(id).pid;
}

/* The next process with a killed job's pid is one that nobody asked to hold. */
static void reuse_free_pid(struct round *round)
{
	struct rank *first = &round->ranks[0];

	if ((first->ending_signal != SIGKILL && first->ending_signal != SIGSEGV) ||
	    round->pid_successor.pid || round->has_hung_gpu || !node_has_ended(&first->process))
		return;
	round->successor_seizes = seizes_count(first->process.pid);
	round->pid_successor = node_start_bystander(round->lane->gpu, first->process.pid);
	round->successor_id = node_identify(round->pid_successor.pid);
	round->lane->totals->pids_reused += round->pid_successor.pid != 0;
}

void verdict_check_bystanders(struct round *round)
{
	reuse_free_pid(round);
	if (is_touched(round->lane->bystander))
		verdict_fail(round, VERDICT_WRONG_PROCESS,
			     "the bystander is traced or has a holder");
	if (round->pid_successor.pid && !round->has_hung_gpu &&
	    (node_has_ended(&round->pid_successor) || is_touched(round->successor_id)))
		verdict_fail(round, VERDICT_WRONG_PROCESS,
			     "the next owner of the job's pid was hit");
}

void verdict_await(struct round *round, struct rank *rank, round_condition *is_met,
		   enum verdict otherwise, const char *what)
{
	int64_t give_up_ns = clock_now_ns(&system_clock) + round->lane->timeout_ns;

	for (;;) {
		bool is_late = clock_now_ns(&system_clock) > give_up_ns;

		claimant_drain(round);
		verdict_check_bystanders(round);
		if (is_met(round, rank))
			return;
		if (is_late)
			verdict_fail(round, otherwise, what);
		usleep(LOOK_US);
	}
}

static bool has_exited(struct round *round, struct rank *rank)
{
	(void)round;
	return node_has_ended(&rank->process);
}

void verdict_await_exit(struct round *round, struct rank *rank)
{
	verdict_await(round, rank, has_exited, VERDICT_HUNG, "the job does not exit");
}

static bool last_command_has_ended(struct round *round, struct rank *rank)
{
	(void)rank;
	return node_has_ended(&round->commands[round->command_count - 1]);
}

void verdict_await_command(struct round *round, enum verdict otherwise, const char *what)
{
	verdict_await(round, NULL, last_command_has_ended, otherwise, what);
}

static bool has_no_holder(struct round *round, struct rank *rank)
{
	(void)round;
	return !find_holder(rank->id).pid;
}

void verdict_await_no_holder(struct round *round, struct rank *rank)
{
	verdict_await(round, rank, has_no_holder, VERDICT_FROZEN, "a holder stays");
}

bool verdict_gave_up_on_gpu(const struct round *round, const struct rank *rank)
{
	return round->has_hung_gpu && rank->process.has_ended &&
	       rank->process.status == W_EXITCODE(EXIT_FAILURE, 0);
}

static bool is_running(struct round *round, struct rank *rank)
{
	pid_t pid = rank->process.pid;
	uint64_t before = rank->progress;

	if (node_has_ended(&rank->process) && !verdict_gave_up_on_gpu(round, rank))
		verdict_fail(round, VERDICT_KILLED, "the job ended unasked");
	/* The driver itself keeps these off the GPU. A held queue would still block the exit. */
	if (rank->has_faulted || round->has_hung_gpu)
		return true;
	if (node_mapped_queues(round->lane->gpu, pid) < MAX(node_queues(pid), 1U) ||
	    !files_read_u64(AT_FDCWD, &rank->progress, "%s", rank->progress_path)) {
		rank->progress = 0;
		return false;
	}
	return before && rank->progress > before;
}

void verdict_await_running(struct round *round, struct rank *rank, const char *what)
{
	rank->progress = 0;
	verdict_await(round, rank, is_running, VERDICT_FROZEN, what);
}
