#include "habit_faults.h"

#include <unistd.h>

#include "find_holder.h"
#include "job.h"
#include "tracer_faults.h"
#include "verdict.h"

/* A holder that wrongly ends a hold has done so after this long, unless the host is overloaded. */
#define REACTION_US 200000

static bool has_printed_mark(struct round *round, struct rank *rank)
{
	if (job_count_marks(rank, rank->awaited_mark) >= rank->awaited_count)
		return true;
	if (node_has_ended(&rank->process))
		verdict_fail(round, VERDICT_KILLED, "the job ended unasked");
	return false;
}

static bool signal_and_await(struct round *round, struct rank *rank, int signal, char mark,
			     const char *what)
{
	rank->awaited_mark = mark;
	rank->awaited_count = job_count_marks(rank, mark) + 1;
	node_signal(&rank->process, signal);
	verdict_await(round, rank, has_printed_mark, VERDICT_HUNG, what);
	return true;
}

void habit_faults_await_counted(struct round *round, struct rank *rank)
{
	rank->awaited_mark = MARK_COUNTED;
	rank->awaited_count = rank->signals;
	verdict_await(round, rank, has_printed_mark, VERDICT_SIGNAL_LOST,
		      "the job did not get each of its signals");
}

static bool is_untraced(struct round *round, struct rank *rank)
{
	(void)round;
	return !node_tracer(rank->process.pid);
}

static void send_ignored_signals(struct rank *rank)
{
	node_signal(&rank->process, SIGWINCH);
	node_signal(&rank->process, SIGCHLD);
	node_signal(&rank->process, SIGCONT);
}

/* Injects a fault that is no reason to end a hold. */
static void inject_harmless_fault(struct round *round, struct rank *rank, const struct step *step)
{
	bool is_steady = plan_is_steady_step(round->plan, step);
	struct process_id holder = find_holder(rank->id);

	if (is_steady)
		verdict_await(round, rank, is_untraced, VERDICT_DISTURBED, "the job stays traced");
	if (step->fault == FAULT_HANDLED_FAULTS)
		signal_and_await(round, rank, HABIT_SIGNAL(HABIT_FAULT), MARK_FAULTS_HANDLED,
				 "the job does not get over its faults");
	else if (step->fault == FAULT_TIMER)
		signal_and_await(round, rank, HABIT_SIGNAL(HABIT_RUN_TIMER), MARK_TIMER_DONE,
				 "the job's timer does not tick");
	else
		send_ignored_signals(rank);
	if (!is_steady)
		return;
	usleep(REACTION_US);
	if (step->fault == FAULT_IGNORED_SIGNALS && job_count_marks(rank, MARK_EINTR))
		verdict_fail(round, VERDICT_DISTURBED, "an ignored signal interrupted the job");
	if (round->plan->is_control)
		return;
	if (!holder.pid || !process_id_equal(find_holder(rank->id), holder) ||
	    node_mapped_queues(round->lane->gpu, rank->process.pid))
		verdict_fail(round, VERDICT_HOLD_LOST, "a harmless signal ended the hold");
	round->lane->totals->holds_kept++;
}

static bool cancel_job(struct rank *rank, int first_signal, int second_signal)
{
	rank->ending_signal = SIGTERM;
	/* Nothing comes between the two, since the race is over in microseconds. */
	return node_signal(&rank->process, first_signal) &&
	       kill(rank->process.pid, second_signal) == 0;
}

static bool successor_is_on(struct round *round, struct rank *rank)
{
	(void)rank;
	return node_mapped_queues(round->lane->gpu, round->pid_successor.pid);
}

/* The holder sleeps through the job's death, and wakes to find another GPU process at its pid. */
static bool reuse_pid_behind_holder(struct round *round, struct rank *rank)
{
	struct process_id holder = find_holder(rank->id);

	if (rank != round->ranks || round->has_hung_gpu)
		return false;
	node_signal_process(holder, SIGSTOP);
	rank->ending_signal = SIGKILL;
	node_signal(&rank->process, SIGKILL);
	verdict_await_exit(round, rank);
	verdict_check_bystanders(round);
	if (round->pid_successor.pid)
		verdict_await(round, rank, successor_is_on, VERDICT_WRONG_PROCESS,
			      "the next owner of the job's pid does not get on the GPU");
	node_signal_process(holder, SIGCONT);
	return round->pid_successor.pid;
}

bool habit_faults_inject(struct round *round, struct rank *rank, const struct step *step)
{
	switch (step->fault) {
	case FAULT_IGNORED_SIGNALS:
	case FAULT_HANDLED_FAULTS:
	case FAULT_TIMER:
		inject_harmless_fault(round, rank, step);
		return true;
	case FAULT_CHECKPOINT:
		return signal_and_await(round, rank, SIGUSR1, MARK_CHECKPOINT,
					"the job's checkpoint does not finish");
	case FAULT_EXEC:
		habit_faults_await_counted(round, rank);
		rank->has_lost_main_thread = false;
		return signal_and_await(round, rank, HABIT_SIGNAL(HABIT_EXEC), MARK_READY,
					"the job does not start again after its exec");
	case FAULT_END_MAIN_THREAD:
		if (rank->has_lost_main_thread)
			return false;
		rank->has_lost_main_thread = true;
		return signal_and_await(round, rank, HABIT_SIGNAL(HABIT_END_MAIN), MARK_MAIN_ENDED,
					"the job's main thread does not exit");
	case FAULT_CRASH:
		habit_faults_await_counted(round, rank);
		rank->ending_signal = SIGSEGV;
		return node_signal(&rank->process, HABIT_SIGNAL(HABIT_CRASH));
	case FAULT_CANCEL_AS_SLURM:
		return cancel_job(rank, SIGCONT, SIGTERM);
	case FAULT_CANCEL_AS_SYSTEMD:
		return cancel_job(rank, SIGTERM, SIGCONT);
	case FAULT_REUSE_PID:
		return reuse_pid_behind_holder(round, rank);
	default:
		return tracer_faults_inject(round, rank, step);
	}
}
