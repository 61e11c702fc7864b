#include "node/process/pid_list.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/procfs.h"
#include "qos/memory.h"

#define PROCESSES_PATH "sys/class/kfd/kfd/proc"

struct pid_list_source {
	struct source source;
	int root_fd;
};

static void list_pids(struct source *source, struct snapshot *draft,
		      const struct sample_request *request)
{
	int root_fd = CONTAINER_OF(source, struct pid_list_source, source)->root_fd;
	DIR *folder = files_open_folder(root_fd, PROCESSES_PATH);
	struct procfs_stat stat;
	uint32_t pid;

	(void)request;
	if (!folder) {
		draft_set_source(draft, PID_LIST_SOURCE, SOURCE_UNAVAILABLE, (struct opt_int){ 0 },
				 arena_format(draft->arena,
					      "cannot list /" PROCESSES_PATH
					      ": %s; check that amdgpu is "
					      "loaded and /sys is mounted",
					      strerror(errno)));
		return;
	}
	while (files_next_numbered(folder, &pid))
		if (procfs_read_stat(root_fd, (pid_t)pid, &stat))
			ARENA_PUSH(draft->arena, draft->processes, draft->process_count)->id =
				stat.id;
	closedir(folder);
	draft_sort_processes(draft);
	draft_set_source(draft, PID_LIST_SOURCE, SOURCE_OK, known_int(0), NULL);
}

static void close_source(struct source *source)
{
	free(CONTAINER_OF(source, struct pid_list_source, source));
}

struct source *pid_list_source_open(const struct source_context *context)
{
	struct pid_list_source *self = memory_alloc(1, sizeof(*self));

	*self = (struct pid_list_source){ { list_pids, close_source }, context->root_fd };
	return &self->source;
}
