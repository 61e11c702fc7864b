#include "base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/files.h"
#include "base/helper_path.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"

/* The child's descriptors from 0 to CHILD_PASSED_FD are set up. */
#define FD_COUNT (CHILD_PASSED_FD + 1)
#define KILL_TIMEOUT_NS NS_PER_S
/* waitpid() has no timeout, so it is polled, at intervals that double between these two. */
#define FIRST_POLL_NS (50 * NS_PER_US)
#define LONGEST_POLL_NS (5 * NS_PER_MS)

static int spawn_in_new_session(const char *path, char *const arguments[],
				const posix_spawn_file_actions_t *actions, pid_t *pid)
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
	int cause = posix_spawn(pid, path, actions, &attributes, arguments, no_environment);

	posix_spawnattr_destroy(&attributes);
	return cause;
}

/*
 * The child gets @fds[N] as its descriptor N. Where that is negative, a standard stream becomes
 * /dev/null, and a higher descriptor is left alone. Returns 0 or an errno value.
 */
static int spawn_with_fds(const char *path, char *const arguments[], const int fds[FD_COUNT],
			  pid_t *pid)
{
	int copies[FD_COUNT] = { -1, -1, -1, -1, -1 }, cause = 0;
	posix_spawn_file_actions_t actions;

	posix_spawn_file_actions_init(&actions);
	for (int target = 0; target < FD_COUNT && !cause; target++) {
		if (fds[target] >= 0) {
			/* Before glibc 2.29, dup2 onto the same number left close-on-exec set. */
			copies[target] = fcntl(fds[target], F_DUPFD_CLOEXEC, FD_COUNT);
			cause = copies[target] < 0 ? errno
						   : posix_spawn_file_actions_adddup2(
							     &actions, copies[target], target);
		} else if (target <= STDERR_FILENO) {
			cause = posix_spawn_file_actions_addopen(&actions, target, "/dev/null",
								 O_RDWR, 0);
		}
	}
	if (!cause)
		cause = spawn_in_new_session(path, arguments, &actions, pid);
	posix_spawn_file_actions_destroy(&actions);
	for_each(copy, copies, ARRAY_SIZE(copies))
		files_close(copy);
	return cause;
}

int child_spawn(const char *path, char *const arguments[], int socket_fd, pid_t *pid)
{
	return spawn_with_fds(path, arguments, (int[]){ -1, -1, -1, socket_fd, -1 }, pid);
}

/* While SIGCHLD is ignored, which we can inherit, the kernel discards our children's statuses. */
static void stop_ignoring_sigchld(void)
{
	struct sigaction action;

	if (sigaction(SIGCHLD, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
		signal(SIGCHLD, SIG_DFL);
}

/* Returns 0 or an errno value. After a failure, the caller closes the descriptors in @child. */
static int connect_and_spawn(struct child *child, const char *path,
			     const struct child_options *options)
{
	char *arguments[CHILD_MAX_ARGUMENTS + 3] = { (char *)options->program, VERSION };
	int pair[2];

	memcpy(arguments + 2, options->arguments, sizeof(options->arguments));
	if (options->captures_output &&
	    (child->output_fd = memfd_create(options->program, MFD_CLOEXEC)) < 0)
		return errno;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair))
		return errno;
	child->fd = pair[0];
	fcntl(child->fd, F_SETFL, O_NONBLOCK);
	const int fds[FD_COUNT] = { -1, child->output_fd, child->output_fd, pair[1],
				    options->passed_fd ? *options->passed_fd : -1 };
	int cause = spawn_with_fds(path, arguments, fds, &child->pid);

	close(pair[1]);
	return cause;
}

static void close_and_zero(struct child *child)
{
	files_close(&child->fd);
	files_close(&child->output_fd);
	*child = (struct child){ 0 };
}

bool child_start(struct child *child, const struct child_options *options, struct error *error)
{
	char path[PATH_MAX];

	if (!helper_path(options->program, path, error))
		return false;
	stop_ignoring_sigchld();
	*child = (struct child){ .fd = -1, .output_fd = -1 };
	int cause = connect_and_spawn(child, path, options);

	if (!cause)
		return true;
	close_and_zero(child);
	return error_set(error, STATUS_FAILED, "cannot start %.200s: %s%s%s", path, strerror(cause),
			 options->start_fix ? "; " : "", options->start_fix ?: "");
}

/* Once this has returned true, @pid may name another process, and must not be used again. */
static bool reap_within(pid_t pid, int64_t timeout_ns, int *wait_status)
{
	int64_t deadline_ns = clock_now_ns(&system_clock) + timeout_ns;

	for (int64_t pause_ns = FIRST_POLL_NS; waitpid(pid, wait_status, WNOHANG) == 0;
	     pause_ns = MIN(2 * pause_ns, LONGEST_POLL_NS)) {
		if (clock_now_ns(&system_clock) >= deadline_ns)
			return false;
		nanosleep(&(struct timespec){ .tv_nsec = pause_ns }, NULL);
	}
	return true;
}

static void read_last_line(int output_fd, struct child_exit *ending)
{
	char text[4096];

	files_reread(output_fd, text, sizeof(text));
	const char *output = text_trim(text), *newline = strrchr(output, '\n');

	text_format(ending->last_line, sizeof(ending->last_line), "%.300s",
		    newline ? newline + 1 : output);
}

struct child_exit child_stop(struct child *child, int64_t timeout_ns)
{
	struct child_exit ending = { 0 };
	int wait_status = 0;

	if (!child->pid)
		return ending;
	if (timeout_ns)
		files_close(&child->fd);
	ending.timed_out = !reap_within(child->pid, timeout_ns, &wait_status);
	if (ending.timed_out) {
		/*
		 * Without CAP_KILL we may not signal a helper that has become another user. The
		 * closed socket ends it then.
		 */
		kill(child->pid, SIGKILL);
		files_close(&child->fd);
		if (!reap_within(child->pid, KILL_TIMEOUT_NS, &wait_status))
			ending.signal = SIGKILL;
	}
	if (WIFSIGNALED(wait_status))
		ending.signal = WTERMSIG(wait_status);
	else
		ending.status = WEXITSTATUS(wait_status);
	if (child->output_fd >= 0)
		read_last_line(child->output_fd, &ending);
	close_and_zero(child);
	return ending;
}

bool child_version_matches(int argc, char *const argv[])
{
	return argc >= 2 && strcmp(argv[1], VERSION) == 0;
}

void child_unblock_signals(void)
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}
