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
#include <sys/wait.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/files.h"
#include "base/sudo.h"
#include "qos/memory.h"
#include "qos/signals.h"
#include "qos/text.h"

/* These are a shell's exit statuses. The signal's number is added to the last. */
#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNALLED 128

struct user_command {
	char **program;	    /* its argument vector */
	struct arena arena; /* holds the variables that we set */
	const char **environment;
	size_t variable_count;
	uid_t uid; /* of the user to run it as, or 0 to keep our own */
	gid_t gid, groups[NGROUPS_MAX];
	int group_count;

	struct loop *loop;
	sigset_t old_mask; /* the signal mask that the command gets */
	int signal_fd;
	int status; /* -1 until it has ended */
	pid_t pid;
};

/* @prefix is the variable's name with its "=". */
static void set_variable(struct user_command *command, const char *prefix, const char *value)
{
	const char *entry = arena_format(&command->arena, "%s%s", prefix, value);

	for_each(variable, command->environment, command->variable_count) {
		if (text_after(*variable, prefix)) {
			*variable = entry;
			return;
		}
	}
	*ARRAY_PUSH(command->environment, command->variable_count) = entry;
}

/* Finds the ids, groups and home of the user behind sudo, if there is one. */
static bool find_user(struct user_command *command, struct error *error)
{
	if (!sudo_find_user(&command->uid, &command->gid))
		return error_set(error, STATUS_REFUSED,
				 "SUDO_UID and SUDO_GID do not say who should run the command; use "
				 "sudo, or unset SUDO_UID and SUDO_USER to run it as root");
	const struct passwd *user = command->uid ? getpwuid(command->uid) : NULL;

	if (!user)
		return true;
	set_variable(command, "HOME=", user->pw_dir);
	set_variable(command, "USER=", user->pw_name);
	set_variable(command, "LOGNAME=", user->pw_name);
	command->group_count = NGROUPS_MAX;
	if (getgrouplist(user->pw_name, command->gid, command->groups, &command->group_count) < 0)
		command->group_count = NGROUPS_MAX;
	return true;
}

struct user_command *user_command_new(char **program, struct error *error)
{
	struct user_command *command = memory_alloc(1, sizeof(*command));

	command->program = program;
	command->signal_fd = command->status = -1;
	for (char **variable = environ; *variable; variable++)
		*ARRAY_PUSH(command->environment, command->variable_count) = *variable;
	if (!find_user(command, error)) {
		user_command_free(command);
		return NULL;
	}
	*ARRAY_PUSH(command->environment, command->variable_count) = NULL;
	return command;
}

void user_command_free(struct user_command *command)
{
	if (command->signal_fd >= 0)
		loop_unwatch(command->loop, command->signal_fd);
	files_close(&command->signal_fd);
	arena_clear(&command->arena);
	free(command->environment);
	free(command);
}

/* Passes our signals on to the command, and collects its status once it has ended. */
static void forward_signals(void *context)
{
	struct user_command *command = context;
	struct signalfd_siginfo signal;
	int status;

	/* The kernel sends Ctrl-C and the like to the whole process group, so the command has
	 * those. */
	while (signals_read(command->signal_fd, &signal))
		if (command->status < 0 && signal.ssi_signo != SIGCHLD &&
		    (signal.ssi_code != SI_KERNEL || signal.ssi_signo == SIGHUP))
			kill(command->pid, (int)signal.ssi_signo);
	if (command->status < 0 && waitpid(command->pid, &status, WNOHANG) == command->pid)
		command->status = WIFEXITED(status) ? WEXITSTATUS(status)
						    : STATUS_SIGNALLED + WTERMSIG(status);
}

static bool watch_signals(struct user_command *command)
{
	static const int numbers[] = {
		SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2
	};

	/* If we were started with SIGCHLD ignored, the kernel would discard the command's status.
	 */
	signal(SIGCHLD, SIG_DFL);
	command->signal_fd = signals_open_fd(numbers, ARRAY_SIZE(numbers), &command->old_mask);
	if (command->signal_fd >= 0)
		loop_watch(command->loop, command->signal_fd, POLLIN, forward_signals, command);
	return command->signal_fd >= 0;
}

/* Runs in the new process. If the command does not start, errno is written to @report_fd. */
static _Noreturn void exec_command(const struct user_command *command, int report_fd)
{
	signal(SIGPIPE, SIG_DFL);
	sigprocmask(SIG_SETMASK, &command->old_mask, NULL);
	if (!command->uid || (setgroups((size_t)command->group_count, command->groups) == 0 &&
			      setgid(command->gid) == 0 && setuid(command->uid) == 0))
		execvpe(command->program[0], command->program, (char *const *)command->environment);
	int cause = errno;

	_exit(write(report_fd, &cause, sizeof(cause)) < 0 ? STATUS_CANNOT_RUN : STATUS_FAILED);
}

/* Returns 0 or an errno value. The pipe closes at a successful exec, which ends the read. */
static int fork_command(struct user_command *command)
{
	int report[2], cause = 0;

	if (!watch_signals(command) || pipe2(report, O_CLOEXEC))
		return errno;
	command->pid = fork();
	if (command->pid == 0)
		exec_command(command, report[1]);
	if (command->pid < 0)
		cause = errno;
	close(report[1]);
	if (read(report[0], &cause, sizeof(cause)) > 0)
		waitpid(command->pid, NULL, 0);
	close(report[0]);
	return cause;
}

void user_command_start(struct user_command *command, struct loop *loop, struct error *error)
{
	command->loop = loop;
	int cause = fork_command(command);

	if (!cause)
		return;
	command->status = cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
	error_set(error, STATUS_FAILED,
		  "cannot run %s: %s; give the path of a program, since no shell reads it and sudo "
		  "may have changed PATH",
		  command->program[0], strerror(cause));
}

int user_command_status(const struct user_command *command)
{
	return command->status;
}
