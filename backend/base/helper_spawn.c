#include "base/helper_spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <unistd.h>

#include "base/files.h"
#include "qos/memory.h"

static int spawn(const char *path, char *const arguments[],
		 const posix_spawn_file_actions_t *actions, pid_t *child)
{
	char *const no_environment[] = { NULL };
	posix_spawnattr_t attributes;
	sigset_t all;

	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK |
						      POSIX_SPAWN_SETSIGDEF);
	posix_spawnattr_setsigmask(&attributes, &all);
	posix_spawnattr_setsigdefault(&attributes, &all);
	int error = posix_spawn(child, path, actions, &attributes, arguments, no_environment);

	posix_spawnattr_destroy(&attributes);
	return error;
}

int helper_spawn(const char *path, char *const arguments[], const int *fds, size_t fd_count,
		 pid_t *child)
{
	int copies[HELPER_MAX_FDS] = { -1, -1 }, error = 0;
	posix_spawn_file_actions_t actions;

	posix_spawn_file_actions_init(&actions);
	for (size_t i = 0; i < fd_count && !error; i++) {
		/* Before glibc 2.29, dup2 onto the same number would leave close-on-exec set. */
		copies[i] = fcntl(fds[i], F_DUPFD_CLOEXEC, HELPER_FIRST_FD + HELPER_MAX_FDS);
		error = copies[i] < 0 ? errno
				      : posix_spawn_file_actions_adddup2(&actions, copies[i],
									 HELPER_FIRST_FD + (int)i);
	}
	for (int standard = 0; standard <= STDERR_FILENO && !error; standard++)
		error = posix_spawn_file_actions_addopen(&actions, standard, "/dev/null", O_RDWR,
							 0);
	if (!error)
		error = spawn(path, arguments, &actions, child);
	posix_spawn_file_actions_destroy(&actions);
	for_each(copy, copies, ARRAY_SIZE(copies))
		files_close(copy);
	return error;
}

void helper_unblock_signals(void)
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}
