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
	int fd; /* the descriptor that curses writes to */
	int null_fd;
	int stderr_fd; /* a copy of the real stderr */
	int kept_fd;   /* the memfd that collects stderr, or -1 */
	struct termios modes;
	char sequence[512];
	struct sigaction actions[NSIG]; /* the handlers that ours replaced */
} saved;

static void flush_collected_stderr(void)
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

/* This runs in a signal handler too, so it makes only async-signal-safe calls. */
static void restore_terminal(void)
{
	if (!atomic_exchange(&saved.is_armed, false))
		return;
	/* The main thread may still be drawing, so its output is sent to /dev/null from now on. */
	dup2(saved.null_fd, saved.fd);
	if (write(STDOUT_FILENO, saved.sequence, strlen(saved.sequence)) >= 0)
		tcsetattr(STDOUT_FILENO, TCSANOW, &saved.modes);
	flush_collected_stderr();
}

/* Restores the terminal, and then lets the signal do what it would have done without us. */
static void handle_fatal_signal(int number)
{
	restore_terminal();
	sigaction(number, &saved.actions[number], NULL);
	raise(number);
}

void crash_restore_prepare(int fd)
{
	static char stack[64 * KIB];
	struct sigaction action = { .sa_handler = handle_fatal_signal, .sa_flags = SA_ONSTACK };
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
	atexit(restore_terminal);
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
		flush_collected_stderr();
}
