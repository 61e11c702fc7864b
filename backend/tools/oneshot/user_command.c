#include "tools/oneshot/user_command.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <poll.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/files.h"
#include "base/sudo.h"
#include "qos/memory.h"
#include "qos/text.h"

#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNALLED 128

struct child {
	char **program;
	struct arena arena;
	const char **environment;
	size_t variable_count;
	uid_t uid; /* 0 to stay who we are */
	gid_t gid, groups[NGROUPS_MAX];
	int group_count;

	struct loop *loop;
	sigset_t old_mask;
	int signal_fd, status;
	pid_t pid;
};

static void set_variable(struct child *child, const char *prefix, const char *value)
{
	const char *entry = arena_format(&child->arena, "%s%s", prefix, value);

	for_each(variable, child->environment, child->variable_count) {
		if (text_after(*variable, prefix)) {
			*variable = entry;
			return;
		}
	}
	*ARRAY_PUSH(child->environment, child->variable_count) = entry;
}

static bool find_user(struct child *child, struct error *error)
{
	if (!sudo_find_user(&child->uid, &child->gid))
		return error_set(error, STATUS_REFUSED,
				 "SUDO_UID and SUDO_GID do not say who should run the command; use "
				 "sudo, or unset SUDO_UID and SUDO_USER to run it as root");
	const struct passwd *user = child->uid ? getpwuid(child->uid) : NULL;

	if (!user)
		return true;
	set_variable(child, "HOME=", user->pw_dir);
	set_variable(child, "USER=", user->pw_name);
	set_variable(child, "LOGNAME=", user->pw_name);
	child->group_count = NGROUPS_MAX;
	if (getgrouplist(user->pw_name, child->gid, child->groups, &child->group_count) < 0)
		child->group_count = NGROUPS_MAX;
	return true;
}

struct child *child_new(char **program, struct error *error)
{
	struct child *child = memory_alloc(1, sizeof(*child));

	child->program = program;
	child->signal_fd = child->status = -1;
	for (char **variable = environ; *variable; variable++)
		*ARRAY_PUSH(child->environment, child->variable_count) = *variable;
	if (!find_user(child, error)) {
		child_free(child);
		return NULL;
	}
	*ARRAY_PUSH(child->environment, child->variable_count) = NULL;
	return child;
}

void child_free(struct child *child)
{
	if (child->signal_fd >= 0)
		loop_unwatch(child->loop, child->signal_fd);
	files_close(&child->signal_fd);
	arena_clear(&child->arena);
	free(child->environment);
	free(child);
}

static void take_signals(void *context)
{
	struct child *child = context;
	struct signalfd_siginfo signal;
	int status;

	/* What the terminal's keys send has reached the command already. */
	while (read(child->signal_fd, &signal, sizeof(signal)) == sizeof(signal))
		if (child->status < 0 && signal.ssi_signo != SIGCHLD &&
		    (signal.ssi_code != SI_KERNEL || signal.ssi_signo == SIGHUP))
			kill(child->pid, (int)signal.ssi_signo);
	if (child->status < 0 && waitpid(child->pid, &status, WNOHANG) == child->pid)
		child->status = WIFEXITED(status) ? WEXITSTATUS(status)
						  : STATUS_SIGNALLED + WTERMSIG(status);
}

static bool watch_signals(struct child *child)
{
	static const int numbers[] = {
		SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2
	};
	sigset_t signals;

	sigemptyset(&signals);
	for_each(number, numbers, ARRAY_SIZE(numbers))
		sigaddset(&signals, *number);
	signal(SIGCHLD, SIG_DFL);
	pthread_sigmask(SIG_BLOCK, &signals, &child->old_mask);
	child->signal_fd = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
	if (child->signal_fd >= 0)
		loop_watch(child->loop, child->signal_fd, POLLIN, take_signals, child);
	return child->signal_fd >= 0;
}

/* In the new process. If the command does not start, @report_fd gets the reason. */
static _Noreturn void become_command(const struct child *child, int report_fd)
{
	signal(SIGPIPE, SIG_DFL);
	sigprocmask(SIG_SETMASK, &child->old_mask, NULL);
	if (!child->uid || (setgroups((size_t)child->group_count, child->groups) == 0 &&
			    setgid(child->gid) == 0 && setuid(child->uid) == 0))
		execvpe(child->program[0], child->program, (char *const *)child->environment);
	int cause = errno;

	_exit(write(report_fd, &cause, sizeof(cause)) < 0 ? STATUS_CANNOT_RUN : STATUS_FAILED);
}

/* Returns 0 or an errno value. */
static int spawn(struct child *child)
{
	int report[2], cause = 0;

	if (!watch_signals(child) || pipe2(report, O_CLOEXEC))
		return errno;
	child->pid = fork();
	if (child->pid == 0)
		become_command(child, report[1]);
	if (child->pid < 0)
		cause = errno;
	close(report[1]);
	if (read(report[0], &cause, sizeof(cause)) > 0)
		waitpid(child->pid, NULL, 0);
	close(report[0]);
	return cause;
}

void child_start(struct child *child, struct loop *loop, struct error *error)
{
	child->loop = loop;
	int cause = spawn(child);

	if (!cause)
		return;
	child->status = cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
	error_set(error, STATUS_FAILED,
		  "cannot run %s: %s; give the path of a program, since no shell reads it and sudo "
		  "may have changed PATH",
		  child->program[0], strerror(cause));
}

int child_status(const struct child *child)
{
	return child->status;
}
