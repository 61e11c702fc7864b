#include "helpers/hold/other_debuggers.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/maps.h"
#include "helpers/hold/kfd_sysfs.h"
#include "helpers/hold/watchdog.h"
#include "hold/protocol/holder_identity.h"

/* Returns true too for a process that has exited, so that it does not count as a debugger. */
static bool has_render_node(int root_fd, pid_t pid)
{
	DIR *descriptors = files_open_folder(root_fd, "proc/%d/fd", pid);
	const struct dirent *entry;
	uint32_t number;
	bool found = false;

	if (!descriptors)
		return errno == ENOENT;
	while (!found && (entry = files_next_numbered(descriptors, &number))) {
		char path[256] = "";

		found = readlinkat(dirfd(descriptors), entry->d_name, path, sizeof(path) - 1) > 0 &&
			strstr(path, "/renderD");
	}
	closedir(descriptors);
	return found;
}

/* A debugger opens /dev/kfd like any GPU program, but makes no queue and opens no render node. */
static bool may_be_debugger(int root_fd, pid_t pid, const struct job_process *job)
{
	struct holder_entry entry;

	if (pid == getpid() || kfd_sysfs_has_queues(root_fd, pid))
		return false;
	if (holder_identity_read(root_fd, pid, &entry) > 0)
		return process_id_equal(entry.process, job->id);
	return !has_render_node(root_fd, pid);
}

static void note_debug_library(void *found, const struct maps_entry *entry)
{
	*(bool *)found |= strstr(entry->path, "librocm-dbgapi") != NULL;
}

/* AMD's runtime debugs its own process to dump core, and so does AMD's debug agent. */
static bool may_debug_itself(int root_fd, const struct job_process *job)
{
	struct job_status status;
	bool found = false;

	job_process_check(job, &status);
	return status.is_dumping_core ||
	       !maps_read(root_fd, job->id.pid, note_debug_library, &found) || found;
}

bool other_debuggers_are_possible(int root_fd, const struct job_process *job)
{
	DIR *processes = files_open_folder(root_fd, KFD_PROCESSES_PATH);
	bool possible = false;
	uint32_t pid;

	if (!processes)
		return true;
	watchdog_extend(); /* reading the job's maps waits for its memory lock */
	while (!possible && files_next_numbered(processes, &pid))
		possible = may_be_debugger(root_fd, (pid_t)pid, job);
	closedir(processes);
	return possible || may_debug_itself(root_fd, job);
}
