#ifndef BASE_HELPER_SPAWN_H
#define BASE_HELPER_SPAWN_H

#include <stddef.h>
#include <sys/types.h>

#define HELPER_FIRST_FD 3
#define HELPER_MAX_FDS 2

/*
 * Starts a program out of the terminal's reach, with no environment and every signal blocked. It
 * finds @fds from HELPER_FIRST_FD on, and /dev/null below that. Returns 0 or an errno value.
 */
int helper_spawn(const char *path, char *const arguments[], const int *fds, size_t fd_count,
		 pid_t *child);

/* For the helper, once it is ready for signals. */
void helper_unblock_signals(void);

#endif
