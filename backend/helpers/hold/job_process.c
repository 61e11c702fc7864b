#include "helpers/hold/job_process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/procfs.h"

/* These are the kernel's PF_EXITING, PF_POSTCOREDUMP and PF_SIGNALED, set early in an exit. */
#define EXITING_FLAGS (0x4U | 0x8U | 0x400U)

static struct hold_outcome read_failure(void)
{
	if (errno == ENOENT || errno == ESRCH)
		return hold_outcome(HOLD_NO_PROCESS, 0);
	return hold_outcome(HOLD_SYSTEM_ERROR, errno);
}

static struct hold_outcome read_stat(const struct job_process *job, struct procfs_stat *stat)
{
	char text[1024];

	if (files_read(job->proc_fd, text, sizeof(text), "stat") < 0)
		return read_failure();
	if (!procfs_parse_stat(text, stat) || !process_id_equal(stat->id, job->id))
		return hold_outcome(HOLD_NO_PROCESS, 0);
	return hold_outcome(HOLD_OK, 0);
}

struct hold_outcome job_process_open(struct job_process *job, int root_fd, struct process_id id)
{
	struct procfs_stat stat;

	job->id = id;
	job->proc_fd = files_open(root_fd, "proc/%d", id.pid);
	return job->proc_fd < 0 ? read_failure() : read_stat(job, &stat);
}

struct hold_outcome job_process_check_not_exiting(const struct job_process *job)
{
	struct procfs_stat stat = { 0 };
	struct hold_outcome outcome = read_stat(job, &stat);

	return stat.flags & EXITING_FLAGS ? hold_outcome(HOLD_NO_PROCESS, 0) : outcome;
}

bool job_process_is_about_to_stop(const struct job_process *job)
{
	struct procfs_stat stat = { 0 };

	return !read_stat(job, &stat).cause && (stat.state == 'R' || stat.state == 't');
}

bool job_process_owns_pid(const struct job_process *job)
{
	return faccessat(job->proc_fd, "stat", F_OK, 0) == 0;
}

static uint64_t parse_field(const char *text, const char *key, int base)
{
	uint64_t value;

	return procfs_parse_status(text, key, base, &value) ? value : 0;
}

struct hold_outcome job_process_check(const struct job_process *job, struct job_status *status)
{
	static char text[PROCFS_STATUS_BYTES];

	*status = (struct job_status){ 0 };
	if (files_read(job->proc_fd, text, sizeof(text), "status") < 0)
		return read_failure();
	*status = (struct job_status){
		.tracer = (pid_t)parse_field(text, "TracerPid", 10),
		.is_dumping_core = parse_field(text, "CoreDumping", 10),
		.ignored = parse_field(text, "SigIgn", 16),
		.caught = parse_field(text, "SigCgt", 16),
		.blocked = parse_field(text, "SigBlk", 16),
		.pending = parse_field(text, "ShdPnd", 16),
	};
	/* A main thread that has exited stays as a zombie for as long as other threads run. */
	if (strstr(text, "\nState:\tZ") || strstr(text, "\nState:\tX"))
		return hold_outcome(parse_field(text, "Threads", 10) > 1 ? HOLD_NO_MAIN_THREAD
									 : HOLD_NO_PROCESS,
				    0);
	return hold_outcome(status->tracer ? HOLD_TRACED : HOLD_OK, status->tracer);
}

struct hold_outcome job_process_taken_over(const struct job_process *job)
{
	struct job_status status;

	job_process_check(job, &status);
	return hold_outcome(HOLD_TAKEN_OVER, status.tracer);
}
