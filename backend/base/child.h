/*
 * Starts one of our helper programs (backend/helpers/) as a child process, and later ends and reaps
 * it. The two exchange datagrams over a socket: see base/child_message.h. The last part of this
 * header is for the helper's own main().
 */
#ifndef BASE_CHILD_H
#define BASE_CHILD_H

#include <stdint.h>
#include <sys/types.h>

#include "qos/error.h"

/* In the helper, these are its end of the socket, which blocks, and the passed descriptor. */
#define CHILD_SOCKET_FD 3
#define CHILD_PASSED_FD 4

#define CHILD_MAX_ARGUMENTS 3

struct child_options {
	const char *program; /* a name for helper_path() */
	/* These follow our version, so the first is argv[2]. They end at the first NULL. */
	const char *arguments[CHILD_MAX_ARGUMENTS];
	const int *passed_fd;  /* NULL, or a descriptor of which the helper gets a copy */
	bool captures_output;  /* keep what it prints for child_exit.last_line */
	const char *start_fix; /* NULL, or advice to append to "cannot start PATH: CAUSE" */
};

/* A zeroed one is not running. */
struct child {
	pid_t pid;
	int fd;	       /* our end of the SOCK_SEQPACKET socket; it does not block */
	int output_fd; /* a file in memory with its stdout and stderr, or -1 */
};

/* How a child ended. All is zero for one that exited with status 0 and printed nothing. */
struct child_exit {
	bool timed_out;	     /* it had not ended within the timeout, so we sent it SIGKILL */
	int signal;	     /* the signal that ended it, or 0 */
	int status;	     /* its exit status, if no signal ended it */
	char last_line[304]; /* of its output, if that was captured */
};

/* Finds the helper and starts it as child_spawn() does, as "PROGRAM VERSION ARGUMENT...". */
bool child_start(struct child *child, const struct child_options *options, struct error *error);

/*
 * Closes the socket, which asks the helper to exit, and waits up to @timeout_ns for that. Then it
 * kills the helper and waits one more second at most, since a process that is stuck in the driver
 * cannot die. With a timeout of 0 the helper is killed before it can see the socket close.
 * Afterwards @child is zeroed. For a child that is not running it returns a zeroed result.
 */
struct child_exit child_stop(struct child *child, int64_t timeout_ns);

/*
 * Only starts a program, for a caller that has its own protocol and does its own reaping. The
 * program gets a session of its own (out of the terminal's reach), no environment, and every signal
 * blocked and reset to its default action. It finds @socket_fd as CHILD_SOCKET_FD, and /dev/null as
 * its standard streams. Returns 0 or an errno value.
 */
int child_spawn(const char *path, char *const arguments[], int socket_fd, pid_t *pid);

/*
 * For a helper's main(): returns whether argv[1] is the helper's own version. If it is not, the two
 * programs may lay out their messages differently, and the helper must exit with STATUS_USAGE.
 */
bool child_version_matches(int argc, char *const argv[]);

/* For a helper, once it is ready for signals: it starts with all of them blocked. */
void child_unblock_signals(void);

#endif
