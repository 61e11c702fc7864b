#include "hold/protocol/holder_identity.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "hold/protocol/types.h"
#include "qos/memory.h"
#include "qos/text.h"

bool holder_identity_matches(const char *name, uint64_t uid)
{
	return uid == 0 && text_equal(name, HOLD_PROGRAM);
}

/* Turns the errno of a failed read into a result. A process that has exited is no holder. */
static int read_failure(void)
{
	return errno == ENOENT || errno == ESRCH ? 0 : -errno;
}

/* A holder's arguments are "gputop-qos-hold hold PID START_TIME", each ended by a NUL. */
static bool parse_arguments(const char *text, size_t size, struct process_id *process)
{
	static const char start[] = HOLD_PROGRAM "\0hold";
	const char *pid_text = text + sizeof(start);
	int64_t pid;

	if (size <= sizeof(start) || memcmp(text, start, sizeof(start)) != 0 ||
	    sizeof(start) + strlen(pid_text) >= size || !text_to_int(pid_text, 1, INT32_MAX, &pid))
		return false;
	process->pid = (pid_t)pid;
	return text_to_int(pid_text + strlen(pid_text) + 1, 0, INT64_MAX, &process->start_time);
}

int holder_identity_read(int root_fd, pid_t pid, struct holder_entry *entry)
{
	struct procfs_stat stat;
	char text[128];
	uint64_t uid;
	ssize_t size;

	/* The name comes first because reading a stranger's command line can block. */
	if (files_read(root_fd, text, sizeof(text), "proc/%d/comm", pid) < 0)
		return read_failure();
	if (!text_equal(text, HOLD_PROGRAM "\n"))
		return 0;
	if (!procfs_read_stat(root_fd, pid, &stat) ||
	    !procfs_read_status(root_fd, pid, "Uid", 10, &uid))
		return read_failure();
	if (!holder_identity_matches(stat.name, uid))
		return 0;
	size = files_read(root_fd, text, sizeof(text), "proc/%d/cmdline", pid);
	if (size < 0)
		return read_failure();
	entry->holder = stat.id;
	return parse_arguments(text, (size_t)size, &entry->process);
}

int holder_identity_list(int root_fd, struct holder_entry **entries, size_t *count)
{
	DIR *folder = files_open_folder(root_fd, KFD_PROCESSES_PATH);
	uint32_t *pids = NULL, number;
	size_t pid_count = 0;
	int error = 0;

	*entries = NULL;
	*count = 0;
	if (!folder)
		return -errno;
	while (files_next_numbered(folder, &number))
		*ARRAY_PUSH(pids, pid_count) = number;
	closedir(folder);
	for_each(pid, pids, pid_count) {
		struct holder_entry entry;
		int result = holder_identity_read(root_fd, (pid_t)*pid, &entry);

		if (result > 0)
			*ARRAY_PUSH(*entries, *count) = entry;
		else if (result)
			error = result;
	}
	free(pids);
	return error;
}

enum tracer_kind holder_identity_find_tracer(int root_fd, pid_t pid, struct procfs_stat *tracer)
{
	uint64_t tracer_pid, uid;

	if (!procfs_read_status(root_fd, pid, "TracerPid", 10, &tracer_pid))
		return TRACER_UNKNOWN;
	/* A tracer that cannot be read has just exited, which ended its tracing. */
	if (!tracer_pid || !procfs_read_stat(root_fd, (pid_t)tracer_pid, tracer) ||
	    !procfs_read_status(root_fd, (pid_t)tracer_pid, "Uid", 10, &uid))
		return TRACER_NONE;
	return holder_identity_matches(tracer->name, uid) ? TRACER_HOLDER : TRACER_FOREIGN;
}
