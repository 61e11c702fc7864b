#include "node/process/pid_list.h"

#include <errno.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>

#include "base/files.h"
#include "base/procfs.h"
#include "hold/protocol/holder_identity.h"
#include "qos/memory.h"

#define PROCESSES_PATH "sys/class/kfd/kfd/proc"

struct pid_list_source {
	struct source source;
	int root_fd;
	bool is_live;
};

static const char *describe_failure(struct arena *arena, const char *path, int cause,
				    const char *fix)
{
	if (cause == EMFILE || cause == ENFILE)
		fix = "raise the limit with `ulimit -n`";
	return arena_format(arena, "cannot read /%s: %s; %s", path,
			    cause ? strerror(cause) : "it is not the kernel's", fix);
}

/* A container can hide the folder under an empty one, which would look like an idle node. */
static bool is_hidden(const struct pid_list_source *self, DIR *folder)
{
	struct statfs system;

	return self->is_live && fstatfs(dirfd(folder), &system) == 0 &&
	       system.f_type != SYSFS_MAGIC;
}

/* Adds a process with only its pid for each entry. Returns NULL, or why some may be missing. */
static const char *add_listed_pids(const struct pid_list_source *self, struct snapshot *draft)
{
	const char *fix = "check that amdgpu is loaded and /sys is mounted";
	DIR *folder = files_open_folder(self->root_fd, PROCESSES_PATH);
	uint32_t pid;

	if (!folder)
		return describe_failure(draft->arena, PROCESSES_PATH, errno, fix);
	for (errno = 0; files_next_numbered(folder, &pid); errno = 0)
		ARENA_PUSH(draft->arena, draft->processes, draft->process_count)->id.pid =
			(pid_t)pid;
	int cause = errno;
	bool is_whole = !cause && !is_hidden(self, folder);

	closedir(folder);
	return is_whole ? NULL : describe_failure(draft->arena, PROCESSES_PATH, cause, fix);
}

static bool is_holder(int root_fd, const struct procfs_stat *stat)
{
	uint64_t uid;

	return holder_identity_matches(stat->name, 0) &&
	       procfs_read_status(root_fd, stat->id.pid, "Uid", 10, &uid) &&
	       holder_identity_matches(stat->name, uid);
}

/* KFD lists a process for a while after its exit. A file that we cannot read does not prove one. */
static bool has_exited(const struct pid_list_source *self, pid_t pid)
{
	return !self->is_live || (kill(pid, 0) != 0 && errno == ESRCH);
}

/* Keeps the jobs, with their start times. Returns NULL, or why one could not be read. */
static const char *keep_jobs(const struct pid_list_source *self, struct snapshot *draft)
{
	const char *failure = NULL;
	size_t kept = 0;

	for_each(process, draft->processes, draft->process_count) {
		pid_t pid = process->id.pid;
		struct procfs_stat stat;

		errno = 0;
		bool is_read = procfs_read_stat(self->root_fd, pid, &stat);
		int cause = errno;

		if (is_read && !is_holder(self->root_fd, &stat))
			draft->processes[kept++].id = stat.id;
		else if (!is_read && !has_exited(self, pid))
			failure = describe_failure(
				draft->arena, arena_format(draft->arena, "proc/%d/stat", pid),
				cause, "run as root on the host, with /proc mounted");
	}
	draft->process_count = kept;
	return failure;
}

/* The folder is closed before /proc is read, so that one free descriptor is enough. */
static void list_pids(struct source *source, struct snapshot *draft,
		      const struct sample_request *request)
{
	const struct pid_list_source *self = CONTAINER_OF(source, struct pid_list_source, source);
	const char *list_failure = add_listed_pids(self, draft);
	const char *read_failure = keep_jobs(self, draft);

	(void)request;
	draft_sort_processes(draft);
	if (list_failure || read_failure)
		draft_set_source(draft, PID_LIST_SOURCE, SOURCE_UNAVAILABLE, (struct opt_int){ 0 },
				 list_failure ? list_failure : read_failure);
	else
		draft_set_source(draft, PID_LIST_SOURCE, SOURCE_OK, known_int(0), NULL);
}

static void close_source(struct source *source)
{
	free(CONTAINER_OF(source, struct pid_list_source, source));
}

struct source *pid_list_source_open(const struct source_context *context)
{
	struct pid_list_source *self = memory_alloc(1, sizeof(*self));

	*self = (struct pid_list_source){ { list_pids, close_source },
					  context->root_fd,
					  context->is_live };
	return &self->source;
}
