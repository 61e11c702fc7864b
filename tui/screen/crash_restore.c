#include "screen/crash_restore.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <termios.h>
#include <unistd.h>

#include "qos/limits.h"
#include "qos/memory.h"

static const int fatal_signals[] = { SIGSEGV, SIGBUS,  SIGFPE,	SIGILL,	 SIGABRT, SIGSYS,
				     SIGTRAP, SIGXCPU, SIGXFSZ, SIGALRM, SIGUSR1, SIGUSR2 };

static struct {
	atomic_bool is_armed;
	int fd, null_fd, stderr_fd, kept_fd;
	struct termios modes;
	char sequence[512];
	struct sigaction actions[NSIG];
} saved;

static void release_stderr(void)
{
	char block[512];
	ssize_t length;

	if (saved.kept_fd < 0)
		return;
	dup2(saved.stderr_fd, STDERR_FILENO);
	lseek(saved.kept_fd, 0, SEEK_SET);
	while ((length = read(saved.kept_fd, block, sizeof(block))) > 0 &&
	       write(STDERR_FILENO, block, (size_t)length) == length)
		;
	close(saved.kept_fd);
	saved.kept_fd = -1;
}

/* Only calls that are safe in a signal handler. */
static void put_back(void)
{
	if (!atomic_exchange(&saved.is_armed, false))
		return;
	/* The screen's thread may still be drawing. */
	dup2(saved.null_fd, saved.fd);
	if (write(STDOUT_FILENO, saved.sequence, strlen(saved.sequence)) >= 0)
		tcsetattr(STDOUT_FILENO, TCSANOW, &saved.modes);
	release_stderr();
}

static void handle_fatal(int number)
{
	put_back();
	sigaction(number, &saved.actions[number], NULL);
	raise(number);
}

void crash_restore_prepare(int fd)
{
	static char stack[64 * KIB];
	struct sigaction action = { .sa_handler = handle_fatal, .sa_flags = SA_ONSTACK };
	stack_t current;

	saved.fd = fd;
	saved.kept_fd = -1;
	saved.null_fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
	saved.stderr_fd = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	tcgetattr(fd, &saved.modes);
	if (sigaltstack(NULL, &current) == 0 && current.ss_flags & SS_DISABLE)
		sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	for_each(number, fatal_signals, ARRAY_SIZE(fatal_signals))
		if (sigaction(*number, NULL, &saved.actions[*number]) == 0 &&
		    saved.actions[*number].sa_handler != SIG_IGN)
			sigaction(*number, &action, NULL);
	atexit(put_back);
}

void crash_restore_arm(const char *sequence)
{
	snprintf(saved.sequence, sizeof(saved.sequence), "%s", sequence);
	if (saved.stderr_fd >= 0 && isatty(STDERR_FILENO))
		saved.kept_fd = memfd_create("stderr", MFD_CLOEXEC);
	if (saved.kept_fd >= 0)
		dup2(saved.kept_fd, STDERR_FILENO);
	saved.is_armed = true;
}

void crash_restore_disarm(void)
{
	if (atomic_exchange(&saved.is_armed, false))
		release_stderr();
}
