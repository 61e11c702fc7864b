#include "helpers/hold/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "helpers/hold/holder_files.h"
#include "helpers/hold/log.h"
#include "helpers/hold/repair_loop.h"
#include "helpers/hold/watchdog.h"
#include "hold/protocol/hold_socket.h"
#include "qos/error.h"

/* Without a limit, a repair that always fails or crashes would be started for ever. */
#define MAX_REPAIR_ATTEMPTS 10
/* The pause before an attempt grows by this much, which gives a shortage time to pass. */
#define PAUSE_STEP_MS 100

static pid_t supervisor;

/* A child that is stopped while it traces would keep the job's signals waiting, so it is killed. */
static bool wait_for_child(pid_t child, const bool *may_be_tracing, int *status)
{
	while (waitpid(child, status, WUNTRACED) == child) {
		if (!WIFSTOPPED(*status))
			return true;
		if (*may_be_tracing)
			kill(child, SIGKILL);
	}
	return false;
}

/* Returns false if the repair was killed, or lacked a resource such as a process slot. */
static bool run_repair(int root_fd, struct process_id process, bool holder_failed,
		       struct job_signals *signals)
{
	static const bool may_be_tracing = true;
	pid_t child = fork();
	int status;

	if (!child)
		_exit(!watchdog_start() && repair_loop_run(root_fd, process, holder_failed, signals)
			      ? STATUS_DONE
			      : STATUS_FAILED);
	return child > 0 && wait_for_child(child, &may_be_tracing, &status) && status == 0;
}

/*
 * The repair runs in a child, because it has a watchdog and takes the holder's name, and either can
 * get it killed. The child also finishes the repair alone if the supervisor is killed.
 */
static _Noreturn void supervise_repair(int root_fd, struct process_id process, bool holder_failed,
				       struct job_signals *signals)
{
	for (int attempt = 0; attempt < MAX_REPAIR_ATTEMPTS; attempt++) {
		poll(NULL, 0, attempt * PAUSE_STEP_MS);
		if (run_repair(root_fd, process, holder_failed || attempt > 0, signals))
			_exit(STATUS_DONE);
	}
	log_repair_given_up(process.pid);
	_exit(STATUS_FAILED);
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
	if (!wait_for_child(holder, &signals->was_traced, &status))
		_exit(STATUS_FAILED);
	if (WIFEXITED(status) && WEXITSTATUS(status) == STATUS_REFUSED)
		_exit(STATUS_DONE);
	if (WIFSIGNALED(status))
		log_outcome(process.pid, hold_outcome(HOLD_HOLDER_DIED, 0));
	supervise_repair(root_fd, process, status != 0, signals);
}

void supervisor_start_second_if_needed(struct process_id process, bool was_taken_over)
{
	struct job_signals *signals;
	pid_t second;

	if (!was_taken_over && supervisor_pid() && holder_files_lock_state(process) == LOCK_ABSENT)
		return;
	second = fork();
	if (second < 0 && !supervisor_pid())
		log_repair_given_up(process.pid);
	if (second)
		return;
	prctl(PR_SET_NAME, HOLD_SUPERVISOR_NAME);
	/* Claimants wait for the holder's sockets to close, so no copy of one may stay open. */
	files_close_above(STDERR_FILENO);
	signals = job_signals_create(process.pid);
	if (signals)
		supervise_repair(open("/", O_PATH | O_DIRECTORY | O_CLOEXEC), process,
				 was_taken_over, signals);
	log_repair_given_up(process.pid);
	_exit(STATUS_FAILED);
}

pid_t supervisor_pid(void)
{
	return getppid() == supervisor ? supervisor : 0;
}
