#include "faults.h"

#include <signal.h>
#include <unistd.h>

#include "claimant.h"
#include "config_faults.h"
#include "find_holder.h"
#include "gfx11.h"
#include "habit_faults.h"
#include "job.h"
#include "qos/memory.h"
#include "refusal_faults.h"

#define BURST 12

static bool send_counted(struct rank *rank, int signal, unsigned count)
{
	if (rank->ending_signal)
		return false;
	for (unsigned i = 0; i < count; i++)
		rank->signals += node_signal(&rank->process, signal);
	return true;
}

/* Sends the job a burst of signals first, since a holder's end is when one could be lost. */
static bool signal_holder(struct round *round, struct rank *rank, int signal)
{
	struct process_id holder = find_holder(rank->id);

	if (!holder.pid)
		return false;
	if (signal == SIGSTOP)
		round->stopped_holders[round->stopped_count++] = holder;
	if (round->plan->job != JOB_PYTHON)
		send_counted(rank, HABIT_SIGNAL(HABIT_COUNT_SIGNAL), BURST);
	return node_signal_process(holder, signal);
}

static bool pause_job(struct rank *rank, unsigned microseconds)
{
	node_signal(&rank->process, SIGSTOP);
	usleep(microseconds);
	return node_signal(&rank->process, SIGCONT);
}

static bool end_job(struct rank *rank, int signal)
{
	rank->ending_signal = signal;
	return node_signal(&rank->process, signal);
}

static bool inject_job_fault(struct round *round, struct rank *rank, const struct step *step)
{
	bool accepted;

	if (round->plan->job != JOB_PLAIN && step->fault >= FAULT_TERM_JOB)
		habit_faults_await_counted(round, rank);
	switch (step->fault) {
	case FAULT_SIGNALS:
		return send_counted(rank, HABIT_SIGNAL(HABIT_COUNT_SIGNAL), BURST);
	case FAULT_PAUSE_JOB:
		return pause_job(rank, step->delay_us);
	case FAULT_FORK:
		return send_counted(rank, HABIT_SIGNAL(HABIT_FORK), 1);
	case FAULT_CREATE_QUEUE:
		return node_signal(&rank->process, SIGUSR1);
	case FAULT_DESTROY_QUEUE:
		/* One queue must be left to show progress. */
		accepted = !rank->lost_a_queue && node_signal(&rank->process, SIGUSR2);
		rank->lost_a_queue = true;
		return accepted;
	case FAULT_EVICT:
		accepted = node_set_knob("rig_evict", rank->process.pid);
		rank->evictions += accepted;
		return accepted;
	case FAULT_VM_FAULT:
		accepted = node_set_knob("rig_vm_fault", rank->process.pid);
		rank->has_faulted |= accepted;
		return accepted;
	case FAULT_TERM_JOB:
		return end_job(rank, SIGTERM);
	case FAULT_FINISH_JOB:
		return end_job(rank, SIGALRM);
	case FAULT_KILL_JOB:
		return end_job(rank, SIGKILL);
	default:
		return habit_faults_inject(round, rank, step);
	}
}

bool faults_inject(struct round *round, const struct step *step)
{
	struct rank *rank = &round->ranks[step->rank];

	if (round->plan->is_control && step->fault < FAULT_HANG_GPU)
		return false;
	switch (step->fault) {
	case FAULT_KILL_HOLDER:
		return signal_holder(round, rank, SIGKILL);
	case FAULT_STOP_HOLDER:
		return signal_holder(round, rank, SIGSTOP);
	case FAULT_TERM_HOLDER:
		return signal_holder(round, rank, SIGTERM);
	case FAULT_KILL_CLAIMANT:
		return node_signal(&round->claimant, SIGKILL);
	case FAULT_STOP_CLAIMANT:
		round->is_claimant_stopped = true;
		return node_signal(&round->claimant, SIGSTOP);
	case FAULT_HANG_UP_CLAIMANT:
		return node_signal(&round->claimant, SIGHUP);
	case FAULT_RESUME:
	case FAULT_SECOND_SUSPEND:
		claimant_run_command(round, step->fault == FAULT_SECOND_SUSPEND, rank->process.pid);
		return true;
	case FAULT_RESUME_ALL:
		config_faults_resume_all(round, step == round->plan->steps);
		return true;
	case FAULT_BAD_REGEX:
		config_faults_give_bad_regex(round, rank->process.pid);
		return true;
	case FAULT_END_REQUEST:
		gfx11_check_compute_units(round);
		return true;
	case FAULT_AIM_AT_BYSTANDER:
		claimant_run_command(round, true, round->lane->bystander.pid);
		return true;
	case FAULT_AIM_AT_LAST_SLOT:
	case FAULT_TAKE_LAST_SLOT:
	case FAULT_AIM_AT_UNACQUIRED:
	case FAULT_AIM_AT_CONTEXT:
	case FAULT_AIM_AT_ORPHAN:
	case FAULT_REMOVE_CONTROL_FOLDER:
		return refusal_faults_inject(round, step->fault);
	case FAULT_HANG_GPU:
		round->has_hung_gpu = true;
		return node_set_knob("rig_hung_gpus", 1L << round->lane->gpu);
	default:
		return !rank->ending_signal && inject_job_fault(round, rank, step);
	}
}

void faults_undo(struct round *round)
{
	for_each(rank, round->ranks, round->plan->ranks)
		for (; rank->evictions && !rank->ending_signal; rank->evictions--)
			node_set_knob("rig_restore", rank->process.pid);
}
