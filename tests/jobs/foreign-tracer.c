/*
 * foreign-tracer stands in for somebody else's strace or, with "enable", rocgdb. It seizes a job,
 * prints "a", and passes the job's signals on. It leaves after the given time, or at SIGTERM.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/kfd_ioctl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "number.h"

#define SEIZE_TRIES 100
#define SEIZE_PAUSE_US 5000

/* A holder traces the job during some of its driver calls, so a refusal may be brief. */
static void seize(pid_t job)
{
	for (int tries = 1; ptrace(PTRACE_SEIZE, job, NULL, NULL); tries++) {
		if (errno != EPERM || tries == SEIZE_TRIES)
			err(EXIT_FAILURE, "seizing %d", job);
		usleep(SEIZE_PAUSE_US);
	}
}

/* The driver makes the caller the owner of a holder's session even though the call then fails. */
static bool enable_debugging(int kfd_fd, pid_t job)
{
	struct kfd_runtime_info runtime;
	struct kfd_ioctl_dbg_trap_args args = {
		.pid = job,
		.op = KFD_IOC_DBG_TRAP_ENABLE,
		.enable = { .rinfo_ptr = (uintptr_t)&runtime,
			    .rinfo_size = sizeof(runtime),
			    .dbg_fd = open("/dev/null", O_WRONLY | O_CLOEXEC) },
	};
	struct kfd_ioctl_dbg_trap_args acknowledgement = {
		.pid = job,
		.op = KFD_IOC_DBG_TRAP_SEND_RUNTIME_EVENT,
		.send_runtime_event.exception_mask = KFD_EC_MASK(EC_PROCESS_RUNTIME),
	};

	if (ioctl(kfd_fd, AMDKFD_IOC_DBG_TRAP, &args))
		return false;
	/* A job that shuts down waits for its debugger's acknowledgement, which a real one gives.
	 */
	ioctl(kfd_fd, AMDKFD_IOC_DBG_TRAP, &acknowledgement);
	return true;
}

static void disable_debugging(int kfd_fd, pid_t job)
{
	struct kfd_ioctl_dbg_trap_args args = { .pid = job, .op = KFD_IOC_DBG_TRAP_DISABLE };

	ioctl(kfd_fd, AMDKFD_IOC_DBG_TRAP, &args);
}

/* Restarts the job from each of its stops. Returns false once it is no longer there to trace. */
static bool pass_signals_on(pid_t job)
{
	pid_t stopped;
	int status;

	while ((stopped = waitpid(job, &status, WNOHANG | __WALL)) > 0 && WIFSTOPPED(status)) {
		long number = WSTOPSIG(status);

		if (status >> 16 != PTRACE_EVENT_STOP)
			ptrace(PTRACE_CONT, job, NULL, number);
		else
			ptrace(number == SIGTRAP ? PTRACE_CONT : PTRACE_LISTEN, job, NULL, NULL);
	}
	return stopped == 0;
}

int main(int argc, char **argv)
{
	bool enables = argc == 4 && strcmp(argv[3], "enable") == 0;
	sigset_t awaited;

	if (argc != 3 && !enables)
		errx(EXIT_USAGE, "usage: foreign-tracer PID MILLISECONDS [enable]");
	pid_t job = (pid_t)parse_number(argv[1], INT_MAX);
	unsigned stay_ms = parse_number(argv[2], INT_MAX);
	struct itimerval stay = { .it_value = { stay_ms / 1000, stay_ms % 1000 * 1000L + 1 } };
	int kfd_fd = enables ? open("/dev/kfd", O_RDWR | O_CLOEXEC) : -1;

	if (enables && kfd_fd < 0)
		err(EXIT_FAILURE, "/dev/kfd");
	sigemptyset(&awaited);
	sigaddset(&awaited, SIGCHLD);
	sigaddset(&awaited, SIGALRM);
	sigaddset(&awaited, SIGTERM);
	sigprocmask(SIG_BLOCK, &awaited, NULL);
	seize(job);
	bool has_session = enables && enable_debugging(kfd_fd, job);

	if (write(STDOUT_FILENO, "a", 1) != 1 || setitimer(ITIMER_REAL, &stay, NULL))
		err(EXIT_FAILURE, "setting up");
	while (pass_signals_on(job) && TEMP_FAILURE_RETRY(sigwaitinfo(&awaited, NULL)) == SIGCHLD)
		;
	if (has_session)
		disable_debugging(kfd_fd, job);
	return EXIT_SUCCESS;
}
