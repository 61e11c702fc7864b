#include "tools/kmt/kmt_client.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "base/helper_path.h"
#include "qos/clock.h"
#include "qos/text.h"

/* Opening /dev/kfd waits for others' teardown, and one preemption may take 9 s. */
#define TIMEOUT_NS (30 * NS_PER_S)
#define KILLED_TIMEOUT_NS NS_PER_S
#define REAP_INTERVAL_MS 5

/* Out of the terminal's reach, and with no HSA_* variable to change what the library reports. */
static int spawn(struct kmt_client *client, const char *path, char *const arguments[],
		 int socket_fd)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;

	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, socket_fd, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, client->stderr_fd, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, client->stderr_fd, STDERR_FILENO);
	int cause = posix_spawn(&client->pid, path, &actions, &attributes, arguments,
				(char *[]){ NULL });

	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return cause;
}

static void forget(struct kmt_client *client)
{
	client->pid = 0;
	files_close(&client->fd);
	files_close(&client->stderr_fd);
}

bool kmt_client_start(struct kmt_client *client, const char *mode, const char *argument,
		      struct error *error)
{
	char *const arguments[] = { KMT_PROGRAM, VERSION, (char *)mode, (char *)argument, NULL };
	int pair[2] = { -1, -1 }, cause;
	char path[PATH_MAX];

	if (!helper_path(KMT_PROGRAM, path, error))
		return false;
	/* If we were started with it ignored, the exit status would be lost. */
	signal(SIGCHLD, SIG_DFL);
	client->stderr_fd = memfd_create(KMT_PROGRAM, MFD_CLOEXEC);
	if (client->stderr_fd < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair))
		cause = errno;
	else
		cause = spawn(client, path, arguments, pair[1]);
	client->fd = pair[0];
	files_close(&pair[1]);
	if (!cause)
		return true;
	forget(client);
	return error_set(error, STATUS_FAILED, "cannot start %s: %s; install gputop-qos again",
			 path, strerror(cause));
}

static bool reap(const struct kmt_client *client, int64_t timeout_ns, int *status)
{
	int64_t deadline_ns = clock_now_ns(&system_clock) + timeout_ns;

	while (waitpid(client->pid, status, WNOHANG) == 0) {
		if (clock_now_ns(&system_clock) >= deadline_ns)
			return false;
		poll(NULL, 0, REAP_INTERVAL_MS);
	}
	return true;
}

static void explain_exit(const struct kmt_client *client, int status, struct error *error)
{
	char text[4096];

	files_reread(client->stderr_fd, text, sizeof(text));
	const char *output = text_trim(text), *last_line = strrchr(output, '\n');

	if (WIFSIGNALED(status))
		error_set(error, STATUS_FAILED, KMT_PROGRAM " ended by signal %d (%s)",
			  WTERMSIG(status), strsignal(WTERMSIG(status)));
	else if (*output)
		error_set(error, STATUS_FAILED, "%.300s", last_line ? last_line + 1 : output);
	else
		error_set(error, STATUS_FAILED, KMT_PROGRAM " ended with status %d, unasked",
			  WEXITSTATUS(status));
}

/* Sets @error in any case. */
static bool finish(struct kmt_client *client, int64_t timeout_ns, struct error *error)
{
	int status = 0;

	files_close(&client->fd);
	bool has_ended = reap(client, timeout_ns, &status);

	if (has_ended) {
		explain_exit(client, status, error);
	} else {
		kill(client->pid, SIGKILL);
		reap(client, KILLED_TIMEOUT_NS, &status);
		error_set(error, STATUS_FAILED,
			  KMT_PROGRAM " hung and was killed; check dmesg for a hung GPU");
	}
	forget(client);
	return has_ended && status == 0;
}

bool kmt_client_request(struct kmt_client *client, const struct kmt_request *request, void *answer,
			size_t size, struct error *error)
{
	int64_t deadline_ns = clock_now_ns(&system_clock) + TIMEOUT_NS;
	struct pollfd child = { .fd = client->fd, .events = POLLIN };
	int ready;

	if (!client->pid)
		return error_set(error, STATUS_FAILED, KMT_PROGRAM " has ended");
	if (request)
		send(client->fd, request, sizeof(*request), MSG_NOSIGNAL);
	while ((ready = poll(&child, 1, clock_timeout_ms(&system_clock, deadline_ns))) < 0 &&
	       errno == EINTR)
		;
	if (ready > 0 && recv(client->fd, answer, size, MSG_TRUNC) == (ssize_t)size)
		return true;
	finish(client, ready > 0 ? TIMEOUT_NS : 0, error);
	return false;
}

bool kmt_client_stop(struct kmt_client *client, struct error *error)
{
	struct error outcome;

	if (!client->pid || finish(client, TIMEOUT_NS, &outcome))
		return true;
	*error = outcome;
	return false;
}
