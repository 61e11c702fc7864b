#include "helpers/hold/supervisor.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "helpers/hold/log.h"
#include "helpers/hold/repair.h"
#include "helpers/hold/watchdog.h"
#include "hold/protocol/hold_socket.h"
#include "hold/protocol/holder_identity.h"
#include "qos/error.h"

/* A thread that is on its way to sleep in the driver does not show at once. */
#define LOOKS_AFTER_DEATH 3
#define LOOK_PAUSE_MS 500
#define TRACER_POLL_MS 100

static pid_t supervisor;

static bool is_traced(struct hold_outcome outcome)
{
	return outcome.cause == HOLD_TRACED || outcome.cause == HOLD_TAKEN_OVER;
}

/* Waits for as long as another tracer stays, since the repair has to trace the job itself. */
static struct hold_outcome repair_when_untraced(int root_fd, struct process_id process,
						bool holder_was_killed, bool *repaired)
{
	for (;;) {
		watchdog_renew();
		/* Under the holder's name, claimants wait for us and the console does not list us.
		 */
		prctl(PR_SET_NAME, HOLD_PROGRAM);
		struct hold_outcome outcome =
			repair_process(root_fd, process, holder_was_killed, repaired);
		struct procfs_stat tracer;

		prctl(PR_SET_NAME, HOLD_SUPERVISOR_NAME);
		if (!is_traced(outcome))
			return outcome;
		holder_was_killed =
			true; /* so that the repair is made even if the lock file goes */
		do {
			watchdog_renew();
			poll(NULL, 0, TRACER_POLL_MS);
		} while (holder_identity_find_tracer(root_fd, process.pid, &tracer) ==
				 TRACER_FOREIGN &&
			 procfs_is_same_process(root_fd, process));
	}
}

/* The dead holder, and the repairs after it, may have been tracing as two signals came. */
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

static void repair_after_holder(int root_fd, struct process_id process, bool was_killed,
				struct job_signals *signals)
{
	bool repaired = false;
	struct hold_outcome outcome = repair_when_untraced(root_fd, process, was_killed, &repaired);

	for (int look = 1; was_killed && look < LOOKS_AFTER_DEATH && !repaired &&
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
	if (was_killed || repaired)
		wake_main_thread(root_fd, process, signals);
}

/* A holder that is stopped while it traces would keep the job's signals waiting, so it is killed.
 */
static bool wait_for_holder(pid_t holder, const struct job_signals *signals, int *status)
{
	while (waitpid(holder, status, WUNTRACED) == holder) {
		if (!WIFSTOPPED(*status))
			return true;
		if (signals->was_traced)
			kill(holder, SIGKILL);
	}
	return false;
}

int supervisor_start(int root_fd, struct process_id process, struct job_signals *signals)
{
	pid_t holder;
	int status;

	supervisor = getpid();
	holder = fork();
	if (holder <= 0)
		return holder ? errno : 0;
	close(HOLD_SOCKET_FIRST_FD);
	prctl(PR_SET_NAME, HOLD_SUPERVISOR_NAME);
	if (!wait_for_holder(holder, signals, &status) || watchdog_start())
		_exit(STATUS_FAILED);
	if (WIFSIGNALED(status))
		log_outcome(process.pid, hold_outcome(HOLD_HOLDER_DIED, 0));
	/* A holder that exits with a failure never attached. */
	if (WIFSIGNALED(status) || WEXITSTATUS(status) == STATUS_DONE)
		repair_after_holder(root_fd, process, WIFSIGNALED(status), signals);
	_exit(STATUS_DONE);
}

pid_t supervisor_pid(void)
{
	return getppid() == supervisor ? supervisor : 0;
}
