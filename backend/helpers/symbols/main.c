/*
 * gputop-qos-symbols, the helper that finds the names of a job's GPU kernels, so that root never
 * parses a job's bytes. It runs as nobody, within limits, and cannot reach the job: gputop-qos
 * makes each read for it. node/kernel_names/symbols_protocol.h has their messages.
 */
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/child.h"
#include "base/child_message.h"
#include "base/files.h"
#include "base/privilege.h"
#include "helpers/symbols/demangler.h"
#include "helpers/symbols/kernel_symbols.h"
#include "helpers/symbols/label.h"
#include "qos/clock.h"
#include "qos/memory.h"

#define MEMORY_LIMIT_BYTES (128 << 20)
#define CPU_LIMIT_S 10

/* A limit that is lower already stays. */
static bool lower_limit(int resource, rlim_t value)
{
	struct rlimit limit;

	if (getrlimit((unsigned)resource, &limit))
		return false;
	limit.rlim_cur = limit.rlim_max = MIN(limit.rlim_max, value);
	return setrlimit((unsigned)resource, &limit) == 0;
}

static bool set_limits(void)
{
	alarm(SYMBOLS_TIME_LIMIT_S);
	/* A sanitizer reserves terabytes of addresses. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
	if (!lower_limit(RLIMIT_AS, MEMORY_LIMIT_BYTES) || !lower_limit(RLIMIT_FSIZE, 0))
		return false;
#endif
	return lower_limit(RLIMIT_CPU, CPU_LIMIT_S) && lower_limit(RLIMIT_CORE, 0);
}

/* Once gputop-qos has gone there is nothing left to do, so these two end the program. */
static void send_message(const struct symbols_message *message, size_t size)
{
	if (!child_message_send(CHILD_SOCKET_FD, message, size))
		_exit(STATUS_FAILED);
}

static void receive_message(void *message, size_t size)
{
	if (child_message_receive(CHILD_SOCKET_FD, message, size, TIME_NEVER, -1) < 0)
		_exit(STATUS_FAILED);
}

static bool read_through_parent(struct job_reader *reader, uint64_t address, void *bytes,
				size_t size)
{
	static struct symbols_message message = { .type = SYMBOLS_READ };
	struct symbols_bytes answer;

	(void)reader;
	message.address = address;
	message.size = size;
	send_message(&message, SYMBOLS_SHORT_MESSAGE_BYTES);
	receive_message(&answer, sizeof(answer));
	if (answer.succeeded)
		memcpy(bytes, answer.bytes, size);
	return answer.succeeded;
}

static void send_name(void *demangler, const struct kernel_symbol *symbol)
{
	struct symbols_message message = { .type = SYMBOLS_NAME, .address = symbol->address };

	memcpy(message.sources, symbol->sources, sizeof(message.sources));
	demangler_run(demangler, symbol->name, message.name, sizeof(message.name));
	label_make(message.name, message.label);
	send_message(&message, offsetof(struct symbols_message, name) + strlen(message.name));
}

static void look_up_requested_names(void)
{
	struct symbols_message done = { .type = SYMBOLS_DONE };
	struct job_reader reader = { read_through_parent };
	struct symbols_request request = { 0 };
	struct demangler demangler = { 0 };

	receive_message(&request, sizeof(request));
	done.outcome = kernel_symbols_find(&reader, &request, send_name, &demangler);
	demangler_stop(&demangler);
	send_message(&done, SYMBOLS_SHORT_MESSAGE_BYTES);
}

int main(int argc, char **argv)
{
	struct stat parent;

	if (!child_version_matches(argc, argv) || fstat(CHILD_SOCKET_FD, &parent) ||
	    !S_ISSOCK(parent.st_mode)) {
		fputs(SYMBOLS_PROGRAM " is started by gputop-qos; see gputop-qos(8)\n", stderr);
		return STATUS_USAGE;
	}
	if (chdir("/") || !files_close_above(CHILD_SOCKET_FD))
		return STATUS_FAILED;
	if (!privilege_drop())
		return STATUS_REFUSED;
	if (!set_limits())
		return STATUS_FAILED;
	child_unblock_signals();
	look_up_requested_names();
	/* A leak check at exit would fail, because it cannot trace a process without privilege. */
	_exit(STATUS_DONE);
}
