// SPDX-License-Identifier: MIT
#include "signal_actions.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each action's signal is SIGRTMIN plus its value. */
enum signal_action {
	ACTION_PRINT_DOT,
	ACTION_FORK,
	ACTION_EXEC,
	ACTION_END_THREAD,
	ACTION_FAULT,
	ACTION_COUNT,
};

static sigset_t signals;

/* This uses the raw system call, because fork() takes locks that the interrupted code may hold. */
static void fork_and_wait(void)
{
	pid_t child = syscall(SYS_fork);
	int status;

	if (!child)
		_exit(0);
	/* A signal that ends the job may come meanwhile. */
	if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child || status)
		_exit(1);
}

static void on_signal(int number)
{
	static int *volatile nowhere;
	int saved_errno = errno;

	switch (number - SIGRTMIN) {
	case ACTION_FORK:
		fork_and_wait();
		break;
	case ACTION_EXEC:
		execl("/run/rig/busybox", "sleep", "3600", NULL);
		_exit(1);
	case ACTION_END_THREAD:
		syscall(SYS_exit, 0);
		break;
	case ACTION_FAULT:
		*nowhere = 0; // NOLINT(clang-analyzer-core.NullDereference)
		break;
	default:
		break;
	}
	if (write(STDOUT_FILENO, ".", 1) != 1)
		_exit(1);
	errno = saved_errno;
}

void signal_actions_install(void)
{
	struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART };

	sigemptyset(&signals);
	for (int offset = 0; offset < ACTION_COUNT; offset++)
		sigaddset(&signals, SIGRTMIN + offset);
	action.sa_mask = signals;
	for (int offset = 0; offset < ACTION_COUNT; offset++)
		sigaction(SIGRTMIN + offset, &action, NULL);
	sigprocmask(SIG_BLOCK, &signals, NULL);
}

void signal_actions_unblock(void)
{
	pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}
