#include "helpers/symbols/demangler.h"

#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "qos/memory.h"
#include "qos/text.h"

#define PROGRAM_PATH "/usr/bin/c++filt"
#define MEMORY_LIMIT_BYTES (64 << 20)
#define CPU_LIMIT_S 2
#define LONGEST_ANSWER_BYTES (1 << 20)
/* After this many symbols have ended c++filt, the rest stay mangled. */
#define MOST_FAILURES 4
/* c++filt splits its input at any other character. */
#define SYMBOL_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.$"

void demangler_stop(struct demangler *demangler)
{
	if (!demangler->pid)
		return;
	kill(demangler->pid, SIGKILL);
	waitpid(demangler->pid, NULL, 0);
	close(demangler->fd);
	demangler->pid = 0;
}

static bool send_text(int fd, const char *text)
{
	return send(fd, text, strlen(text), MSG_NOSIGNAL) == (ssize_t)strlen(text);
}

/* c++filt answers each line with one line, and flushes it. */
static bool ask_demangler(const struct demangler *demangler, const char *symbol, char *name,
			  size_t size)
{
	char piece[4096];
	size_t kept = 0;

	if (!send_text(demangler->fd, symbol) || !send_text(demangler->fd, "\n"))
		return false;
	for (size_t total = 0; total < LONGEST_ANSWER_BYTES;) {
		ssize_t length = read(demangler->fd, piece, sizeof(piece));

		if (length <= 0)
			return false;
		bool is_last = piece[length - 1] == '\n';
		size_t fitting = MIN((size_t)length - is_last, size - 1 - kept);

		memcpy(name + kept, piece, fitting);
		kept += fitting;
		name[kept] = '\0';
		if (is_last)
			return kept > 0;
		total += (size_t)length;
	}
	return false;
}

static bool set_limits(pid_t pid)
{
	const struct rlimit memory = { MEMORY_LIMIT_BYTES, MEMORY_LIMIT_BYTES };
	const struct rlimit time = { CPU_LIMIT_S, CPU_LIMIT_S };

	return prlimit(pid, RLIMIT_AS, &memory, NULL) == 0 &&
	       prlimit(pid, RLIMIT_CPU, &time, NULL) == 0;
}

/* @option may be NULL. The limits are in place before c++filt sees any of the job's bytes. */
static bool start_demangler(struct demangler *demangler, const char *option)
{
	char *const arguments[] = { "c++filt", (char *)option, NULL }, *const environment[] = { 0 };
	posix_spawn_file_actions_t actions;
	char answer[8];
	int pair[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair))
		return false;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, pair[1], STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, pair[1], STDOUT_FILENO);
	posix_spawn_file_actions_addclose(&actions, CHILD_SOCKET_FD);
	int cause =
		posix_spawn(&demangler->pid, PROGRAM_PATH, &actions, NULL, arguments, environment);

	posix_spawn_file_actions_destroy(&actions);
	close(pair[1]);
	demangler->fd = pair[0];
	if (cause) {
		close(pair[0]);
		demangler->pid = 0;
		return false;
	}
	if (ask_demangler(demangler, "_Z1fv", answer, sizeof(answer)) &&
	    text_equal(answer, "f()") && set_limits(demangler->pid))
		return true;
	demangler_stop(demangler);
	return false;
}

static bool demangle(struct demangler *demangler, const char *symbol, char *name, size_t size)
{
	if (!text_after(symbol, "_Z") || symbol[strspn(symbol, SYMBOL_CHARACTERS)] ||
	    demangler->failures >= MOST_FAILURES)
		return false;
	/* Long symbols need the option, which binutils before 2.32 neither has nor needs. */
	if (!demangler->pid && !start_demangler(demangler, "--no-recurse-limit") &&
	    !start_demangler(demangler, NULL)) {
		demangler->failures = MOST_FAILURES;
		return false;
	}
	if (ask_demangler(demangler, symbol, name, size))
		return true;
	demangler->failures++;
	demangler_stop(demangler);
	return false;
}

void demangler_run(struct demangler *demangler, const char *symbol, char *name, size_t size)
{
	if (!demangle(demangler, symbol, name, size))
		snprintf(name, size, "%s", symbol);
}
