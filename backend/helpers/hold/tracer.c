#include "helpers/hold/tracer.h"

#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "base/procfs.h"

#define STOP_SIGNAL_MASK 0xff
#define STOP_EVENT_SHIFT 8

static bool is_alive(int root_fd, struct process_id process)
{
	struct procfs_stat stat;

	return procfs_read_stat(root_fd, process.pid, &stat) &&
	       process_id_equal(stat.id, process) && stat.state != 'Z' && stat.state != 'X';
}

struct hold_outcome tracer_seize(int root_fd, struct process_id process)
{
	uint64_t tracer;
	int error;

	if (!is_alive(root_fd, process))
		return hold_outcome(HOLD_NO_PROCESS, 0);
	/* No options: PTRACE_O_EXITKILL would take the job with us. */
	error = ptrace(PTRACE_SEIZE, process.pid, NULL, NULL) ? errno : 0;
	/* A tracee keeps its pid, so this look is the last that is needed. */
	if (!is_alive(root_fd, process))
		return hold_outcome(HOLD_NO_PROCESS, 0);
	if (!error)
		return hold_outcome(HOLD_OK, 0);
	if (procfs_read_status(root_fd, process.pid, "TracerPid", 10, &tracer) && tracer)
		return hold_outcome(HOLD_TRACED, (int)tracer);
	return hold_outcome(HOLD_PTRACE_DENIED, error);
}

/* A job that is shutting down waits for its queues. The tracer sees ignored signals too. */
static bool ends_hold(int root_fd, pid_t pid, int signal)
{
	uint64_t ignored;

	switch (signal) {
	case SIGTERM:
	case SIGINT:
	case SIGHUP:
	case SIGQUIT:
		return !procfs_read_status(root_fd, pid, "SigIgn", 16, &ignored) ||
		       !(ignored >> (signal - 1) & 1);
	case SIGSEGV:
	case SIGBUS:
	case SIGILL:
	case SIGFPE:
	case SIGABRT:
	case SIGTRAP:
	case SIGSYS:
		return true;
	default:
		return false;
	}
}

static bool is_stop_signal(int signal)
{
	return signal == SIGSTOP || signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
}

struct hold_outcome tracer_forward(int root_fd, pid_t pid)
{
	siginfo_t stop = { 0 };
	bool ends;
	int signal;

	/* With WNOWAIT the signal is still delivered if we die before passing it on. */
	if (waitid(P_PID, (id_t)pid, &stop, WEXITED | WSTOPPED | WNOHANG | WNOWAIT | __WALL))
		return hold_outcome(HOLD_JOB_ENDED, 0);
	if (!stop.si_pid)
		return hold_outcome(HOLD_OK, 0);
	if (stop.si_code != CLD_TRAPPED && stop.si_code != CLD_STOPPED)
		return hold_outcome(HOLD_JOB_ENDED, 0);
	signal = stop.si_status & STOP_SIGNAL_MASK;
	if (stop.si_status >> STOP_EVENT_SHIFT) {
		/* Continuing from a group stop would undo the user's SIGSTOP. */
		ptrace(is_stop_signal(signal) ? PTRACE_LISTEN : PTRACE_CONT, pid, NULL, NULL);
		return hold_outcome(HOLD_OK, 0);
	}
	ends = ends_hold(root_fd, pid, signal);
	ptrace(PTRACE_CONT, pid, NULL, (long)signal);
	return ends ? hold_outcome(HOLD_JOB_SIGNALLED, signal) : hold_outcome(HOLD_OK, 0);
}
