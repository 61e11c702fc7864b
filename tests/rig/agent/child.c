// SPDX-License-Identifier: MIT
/* The agent's operations on processes: starting, waiting for and signalling them. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "operations.h"

#define MAX_CHILDREN (1 << 20)
#define OUTPUT_FLAGS (O_RDWR | O_CREAT | O_APPEND) /* O_WRONLY would wait on a FIFO */

struct child {
	pid_t pid;
	int status;
	bool ended;
};

struct launch {
	const char *folder, *input, *output, *errors;
	uid_t uid;
	gid_t gid;
	char **arguments, **environment;
	int input_pipe[2];
};

/* The host names a child by its index, since tests make the kernel reuse pids. */
static struct child children[MAX_CHILDREN];
static size_t child_count;
static int child_signals;

void child_init(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	child_signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	if (child_signals < 0)
		err(1, "signalfd");
	sigaddset(&signals, SIGPIPE);
	sigprocmask(SIG_BLOCK, &signals, NULL);
}

static void record_end(pid_t pid, int status)
{
	for (size_t i = child_count; i-- > 0;) {
		if (children[i].pid == pid) {
			children[i].status =
				WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
			children[i].ended = true;
			return;
		}
	}
}

static void reap_children(void)
{
	struct signalfd_siginfo info;
	int status;

	if (read(child_signals, &info, sizeof(info)) < 0)
		return;
	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
		record_end(pid, status);
}

void child_reap_until_readable(int descriptor)
{
	struct pollfd watched[] = { { descriptor, POLLIN, 0 }, { child_signals, POLLIN, 0 } };

	while (!watched[0].revents)
		if (poll(watched, 2, -1) > 0 && watched[1].revents)
			reap_children();
}

static bool redirect(int target, const char *path, int flags)
{
	int descriptor = open(path, flags | O_CLOEXEC | O_NOCTTY, 0644);

	return descriptor >= 0 && dup2(descriptor, target) >= 0;
}

static bool redirect_input(const struct launch *launch)
{
	struct stat file;

	if (!*launch->input)
		return dup2(launch->input_pipe[0], STDIN_FILENO) >= 0;
	return stat(launch->input, &file) == 0 &&
	       redirect(STDIN_FILENO, launch->input, S_ISFIFO(file.st_mode) ? O_RDWR : O_RDONLY);
}

/* Runs in the forked child, and returns only on failure. */
static void execute_program(const struct launch *launch)
{
	sigset_t none;

	for (int number = 1; number < SIGRTMIN; number++)
		signal(number, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (setsid() < 0 || chdir(launch->folder))
		return;
	if (!redirect_input(launch))
		return;
	if (!redirect(STDOUT_FILENO, launch->output, OUTPUT_FLAGS) ||
	    !redirect(STDERR_FILENO, launch->errors, OUTPUT_FLAGS))
		return;
	if (setgroups(0, NULL) || setgid(launch->gid) || setuid(launch->uid))
		return;
	environ = launch->environment;
	execvp(launch->arguments[0], launch->arguments);
}

/* Forks and executes. The child reports a failure as an errno on a pipe that exec closes. */
static pid_t spawn(const struct launch *launch)
{
	int report[2], error = 0;

	if (pipe2(report, O_CLOEXEC))
		return -1;
	pid_t pid = fork();
	if (pid == 0) {
		execute_program(launch);
		error = errno;
		_exit(write(report[1], &error, sizeof(error)) < 0 ? 126 : 127);
	}
	close(report[1]);
	if (pid < 0 || read(report[0], &error, sizeof(error)) < 0)
		error = errno;
	close(report[0]);
	errno = error;
	return error ? -1 : pid;
}

static int start_child(struct launch *launch, FILE *reply)
{
	if (child_count == MAX_CHILDREN)
		errx(1, "too many children");
	if (!*launch->input && pipe2(launch->input_pipe, O_CLOEXEC))
		return -1;
	pid_t pid = spawn(launch);
	int error = errno;

	if (!*launch->input) {
		close(launch->input_pipe[0]);
		if (pid < 0)
			close(launch->input_pipe[1]);
	}
	errno = error;
	if (pid < 0)
		return -1;
	fprintf(reply, "%zu %d %d", child_count, pid, launch->input_pipe[1]);
	children[child_count++].pid = pid;
	return 0;
}

int child_start(struct request *request, FILE *reply)
{
	struct launch launch = { .input_pipe = { -1, -1 } };

	launch.folder = message_text(request);
	launch.uid = (uid_t)message_number(request);
	launch.gid = (gid_t)message_number(request);
	launch.input = message_text(request);
	launch.output = message_text(request);
	launch.errors = message_text(request);
	launch.arguments = message_list(request);
	launch.environment = message_list(request);
	int result = start_child(&launch, reply);

	free(launch.arguments);
	free(launch.environment);
	return result;
}

int child_wait(struct request *request, FILE *reply)
{
	size_t index = (size_t)message_number(request);
	int milliseconds = (int)message_number(request);
	struct pollfd watched = { child_signals, POLLIN, 0 };

	if (index >= child_count) {
		errno = ECHILD;
		return -1;
	}
	if (!children[index].ended && poll(&watched, 1, milliseconds) > 0)
		reap_children();
	if (children[index].ended)
		fprintf(reply, "%d", children[index].status);
	return 0;
}

int child_kill(struct request *request, FILE *reply)
{
	pid_t pid = (pid_t)message_number(request);

	(void)reply;
	return kill(pid, (int)message_number(request));
}
