#include "helpers/hold/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "helpers/hold/log.h"
#include "helpers/hold/repair_loop.h"
#include "helpers/hold/watchdog.h"
#include "hold/protocol/hold_socket.h"
#include "qos/error.h"

/* A repair that is killed this often would be killed again, for example by its own watchdog. */
#define MAX_REPAIR_ATTEMPTS 10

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

/*
 * The repair runs in a child, because it has a watchdog and takes the holder's name, and either can
 * get it killed. The child also finishes the repair alone if the supervisor is killed.
 */
static _Noreturn void supervise_repair(int root_fd, struct process_id process, bool was_killed,
				       struct job_signals *signals)
{
	static const bool may_be_tracing = true;

	for (int attempt = 0; attempt < MAX_REPAIR_ATTEMPTS; attempt++) {
		pid_t child = fork();
		int status;

		/* If no process can be made, the supervisor does the repair itself. */
		if (child <= 0) {
			if (watchdog_start())
				_exit(STATUS_FAILED);
			repair_loop_run(root_fd, process, was_killed, signals);
			_exit(STATUS_DONE);
		}
		if (!wait_for_child(child, &may_be_tracing, &status) || WIFEXITED(status))
			_exit(STATUS_DONE);
		was_killed = true;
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
	if (WIFSIGNALED(status))
		log_outcome(process.pid, hold_outcome(HOLD_HOLDER_DIED, 0));
	/* A holder that exits with a failure never attached. */
	else if (WEXITSTATUS(status) != STATUS_DONE)
		_exit(STATUS_DONE);
	supervise_repair(root_fd, process, WIFSIGNALED(status), signals);
}

void supervisor_replace_if_dead(struct process_id process, struct job_signals *signals)
{
	if (supervisor_pid() || fork())
		return;
	prctl(PR_SET_NAME, HOLD_SUPERVISOR_NAME);
	/* Claimants wait for the holder's sockets to close, so no copy of one may stay open. */
	signal_watch_close(&signals->watch);
	files_close_above(STDERR_FILENO);
	supervise_repair(open("/", O_PATH | O_DIRECTORY | O_CLOEXEC), process, false, signals);
}

pid_t supervisor_pid(void)
{
	return getppid() == supervisor ? supervisor : 0;
}
