#include "helpers/hold/repair_loop.h"

#include <poll.h>
#include <sys/prctl.h>

#include "base/files.h"
#include "helpers/hold/holder_files.h"
#include "helpers/hold/log.h"
#include "helpers/hold/repair.h"
#include "helpers/hold/watchdog.h"
#include "hold/protocol/hold_socket.h"
#include "hold/protocol/holder_identity.h"

/* A thread that is on its way to sleep in the driver does not show at once. */
#define LOOKS_AFTER_DEATH 3
#define LOOK_PAUSE_MS 500
#define RETRY_PAUSE_MS 100

static bool is_traced(struct hold_outcome outcome)
{
	return outcome.cause == HOLD_TRACED || outcome.cause == HOLD_TAKEN_OVER;
}

/*
 * The repairs of `resume` and of a claimant take the holder's lock too, but have no socket. They
 * give up if they meet a tracer, so the job cannot be left to them as it can to a newer holder.
 */
static bool has_other_repair(struct hold_outcome outcome, pid_t pid)
{
	return outcome.cause == HOLD_HAS_HOLDER &&
	       (!hold_socket_exists(pid) || hold_socket_is_stale(pid));
}

/* Waits for as long as another tracer stays, since the repair has to trace the job itself. */
static struct hold_outcome repair_when_untraced(int root_fd, struct process_id process,
						bool holder_failed, bool *repaired)
{
	for (bool has_met_tracer = false;;) {
		struct hold_outcome outcome;
		struct procfs_stat tracer;

		watchdog_renew();
		/* Under this name, claimants wait for us and the console does not list us. */
		prctl(PR_SET_NAME, HOLD_PROGRAM);
		outcome = repair_process(root_fd, process, holder_failed, repaired);
		prctl(PR_SET_NAME, HOLD_SUPERVISOR_NAME);
		if (!is_traced(outcome) && !has_other_repair(outcome, process.pid))
			return outcome;
		/* After a tracer, the session is checked even if the lock file has gone by then. */
		has_met_tracer |= is_traced(outcome);
		holder_failed = has_met_tracer;
		do {
			watchdog_renew();
			poll(NULL, 0, RETRY_PAUSE_MS);
		} while (holder_identity_find_tracer(root_fd, process.pid, &tracer) ==
				 TRACER_FOREIGN &&
			 procfs_is_same_process(root_fd, process));
	}
}

/*
 * Wakes the job's main thread if two signals have come since the last look. Any of them may have
 * come while the dead holder or a repair was tracing, and then gone to another thread.
 */
static void wake_main_thread(int root_fd, struct process_id process, struct job_signals *signals)
{
	struct job_process job;

	signals->was_traced = true;
	if (!job_process_open(&job, root_fd, process).cause) {
		job_signals_check(signals, &job);
		job_signals_wake_main_thread(signals, &job);
	}
	files_close(&job.proc_fd);
}

bool repair_loop_run(int root_fd, struct process_id process, bool holder_failed,
		     struct job_signals *signals)
{
	bool repaired = false;
	bool will_trace = holder_failed || holder_files_lock_state(process) != LOCK_ABSENT;
	struct hold_outcome outcome =
		repair_when_untraced(root_fd, process, holder_failed, &repaired);

	for (int look = 1; holder_failed && look < LOOKS_AFTER_DEATH && !repaired &&
			   (!outcome.cause || outcome.cause == HOLD_HAS_HOLDER);
	     look++) {
		watchdog_renew();
		poll(NULL, 0, LOOK_PAUSE_MS);
		outcome = repair_when_untraced(root_fd, process, false, &repaired);
	}
	if (outcome.cause && outcome.cause != HOLD_HAS_HOLDER)
		log_outcome(process.pid, outcome);
	else if (repaired)
		log_repair(process.pid);
	if (will_trace || repaired)
		wake_main_thread(root_fd, process, signals);
	return outcome.cause != HOLD_SYSTEM_ERROR;
}
