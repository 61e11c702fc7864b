#include "find_holder.h"

#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "node.h"

#define HOLDER_NAME "gputop-qos-hold\n"
#define SUPERVISOR_NAME "gputop-qos-mend"
#define HOLDER_COMMAND "gputop-qos-hold\0hold"
#define CACHE_SIZE 512

/* Returns the job that a process holds. Its pid is 0 if the process is not a holder. */
static struct process_id read_held_job(pid_t pid)
{
	struct process_id job = { 0 };
	char text[128] = "", *end;

	if (files_read(AT_FDCWD, text, sizeof(text), "/proc/%d/comm", pid) < 0 ||
	    strcmp(text, HOLDER_NAME) != 0 ||
	    files_read(AT_FDCWD, text, sizeof(text) - 1, "/proc/%d/cmdline", pid) < 0 ||
	    memcmp(text, HOLDER_COMMAND, sizeof(HOLDER_COMMAND)) != 0)
		return job;
	job.pid = (pid_t)strtol(text + sizeof(HOLDER_COMMAND), &end, 10);
	job.start_time = strtoll(end + 1, NULL, 10);
	return job;
}

/* Reading /proc at every look would slow the emulator, and a round is too short to wrap pids. */
static struct process_id look_up_held_job(pid_t pid)
{
	static struct {
		pid_t pid;
		struct process_id job;
	} cache[CACHE_SIZE];
	size_t slot = (size_t)pid % CACHE_SIZE;

	if (cache[slot].pid != pid) {
		cache[slot].pid = pid;
		cache[slot].job = read_held_job(pid);
	}
	return cache[slot].job;
}

struct process_id find_holder(struct process_id job)
{
	DIR *processes = files_open_folder(AT_FDCWD, NODE_KFD_PROCESSES);
	struct process_id holder = { 0 };
	uint32_t pid;

	if (!processes)
		err(EXIT_FAILURE, NODE_KFD_PROCESSES);
	while (job.pid && !holder.start_time && files_next_numbered(processes, &pid))
		if (process_id_equal(look_up_held_job((pid_t)pid), job))
			holder = node_identify((pid_t)pid);
	closedir(processes);
	return holder.start_time ? holder : (struct process_id){ 0 };
}

struct process_id find_supervisor(struct process_id holder)
{
	struct procfs_stat child, parent;

	if (node_read_stat(holder.pid, &child) && node_read_stat(child.parent, &parent) &&
	    strcmp(parent.name, SUPERVISOR_NAME) == 0)
		return parent.id;
	return (struct process_id){ 0 };
}
