#include "tools/targets/target.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/procfs.h"
#include "control/actions/preflight_facts.h"
#include "control/roles/match.h"
#include "node/process/pid_list.h"
#include "qos/memory.h"
#include "qos/text.h"

static int open_root(const struct target *target)
{
	return target->is_live ? files_open(AT_FDCWD, "/") : -1;
}

static bool parse_match(struct target *target, const char *text, int root_fd, struct error *error)
{
	if (!match_has_prefix(text))
		return error_set(
			error, STATUS_USAGE,
			"'%.60s' is not a pid or a MATCH; give a number from the PID column "
			"of `gputop-qos snapshot`, or a match such as %s:%.60s",
			text, strpbrk(text, ":.") ? "job" : "name", text);
	struct match *checked = match_parse_user_input(text, error);

	if (!checked)
		return false;
	bool is_init = match_kind(checked) == KIND_PID && match_process(checked).pid == 1;

	match_release(checked);
	if (is_init)
		return error_set(
			error, STATUS_REFUSED,
			"every process descends from pid 1, so %s names no job; `gputop-qos "
			"targets` lists the jobs",
			text);
	target->match = match_parse(text, root_fd, error);
	return target->match != NULL;
}

bool target_parse(struct target *target, const char *text, const struct settings *settings,
		  struct error *error)
{
	*target = (struct target){ .is_live = !settings->demo && !settings->root };
	int root_fd = open_root(target);
	struct procfs_stat stat;
	int64_t pid;
	bool is_pid = text_to_int(text, 1, INT_MAX, &pid);
	bool is_valid = is_pid || parse_match(target, text, root_fd, error);

	if (is_pid)
		target->id = target->is_live && procfs_read_stat(root_fd, (pid_t)pid, &stat)
				     ? stat.id
				     : (struct process_id){ .pid = (pid_t)pid };
	files_close(&root_fd);
	return is_valid;
}

void target_release(struct target *target)
{
	if (target->match)
		match_release(target->match);
	target->match = NULL;
}

bool found_jobs_contain(const struct found_jobs *jobs, const struct process *process)
{
	for_each(job, jobs->items, jobs->count)
		if (process_in_same_job(*job, process))
			return true;
	return false;
}

static void add_job(struct found_jobs *jobs, const struct process *process)
{
	if (!found_jobs_contain(jobs, process))
		*ARRAY_PUSH(jobs->items, jobs->count) = process;
}

static const struct process *find_pid(const struct target *target, const struct snapshot *snapshot,
				      struct error *error)
{
	const struct process *listed = snapshot_process(snapshot, target->id.pid);

	/* The processes of the demo or of a capture are not in /proc, so only the pid counts. */
	if (listed && !target->is_live)
		return listed;
	struct source_context context = { .is_live = target->is_live,
					  .root_fd = open_root(target) };
	const struct process *found = preflight_find_target(&context, snapshot, target->id, error);

	files_close(&context.root_fd);
	return found;
}

/* Returns @process with only the ancestors at which @match may look. */
static struct process limit_ancestors(const struct match *match, const struct process *process)
{
	struct process limited = *process;

	if (match_kind(match) == KIND_PID)
		return limited;
	limited.ancestor_count = 0;
	for (size_t i = 0; process->launcher_pid.known && i < process->ancestor_count; i++)
		if (process->ancestors[i].id.pid == process->launcher_pid.value)
			limited.ancestor_count = i + 1;
	return limited;
}

/* Returns the source that may have left a GPU process or its identity out, or NULL. */
static const struct source_status *find_failed_source(const struct snapshot *snapshot)
{
	static const char *const names[] = { "kfd", PID_LIST_SOURCE, "identity" };

	for_each(name, names, ARRAY_SIZE(names)) {
		const struct source_status *source = snapshot_source(snapshot, *name);

		/* A slow command line does not matter to most matches, and is checked per process.
		 */
		if (source && source->state != SOURCE_OK &&
		    !(source->state == SOURCE_STALE && text_equal(*name, "identity")))
			return source;
	}
	return NULL;
}

static bool job_has_queues(const struct snapshot *snapshot, const struct process *job)
{
	for_each(rank, snapshot->processes, snapshot->process_count)
		if (rank->queue_count && process_in_same_job(job, rank))
			return true;
	return false;
}

static void add_jobs_that_use_a_gpu(struct found_jobs *jobs, const struct found_jobs *fitting,
				    const struct snapshot *snapshot)
{
	bool has_queues = false;

	for_each(job, fitting->items, fitting->count)
		has_queues |= job_has_queues(snapshot, *job);
	for_each(job, fitting->items, fitting->count)
		if (!has_queues || (*job)->role == ROLE_ONLINE || job_has_queues(snapshot, *job))
			add_job(jobs, *job);
}

static bool refuse_unfit(const struct target *target, const struct snapshot *snapshot,
			 struct error *error)
{
	const char *text = match_text(target->match);

	for_each(process, snapshot->processes, snapshot->process_count)
		if (match_kind(target->match) != KIND_PID && match_covers(target->match, process))
			return error_set(
				error, STATUS_REFUSED,
				"no GPU process fits %.200s, but an ancestor of %d does; "
				"name that job by its pid, or pid:N for all that N started",
				text, process->id.pid);
	return error_set(error, STATUS_REFUSED,
			 "no GPU process fits %.200s; `gputop-qos targets` lists the jobs", text);
}

static bool find_match(const struct target *target, const struct snapshot *snapshot,
		       struct found_jobs *jobs, struct error *error)
{
	const struct match *match = target->match;
	const struct source_status *failed = find_failed_source(snapshot);
	struct found_jobs fitting = { 0 };
	pid_t unread = 0;

	if (target->is_live && match_is_unbound_pid(match))
		return refuse_unfit(target, snapshot, error);
	for_each(process, snapshot->processes, snapshot->process_count) {
		struct process limited = limit_ancestors(match, process);

		if (match_covers(match, &limited))
			add_job(&fitting, process);
		else if (target->is_live && match_is_undecided(match, &limited))
			unread = process->id.pid;
	}
	add_jobs_that_use_a_gpu(jobs, &fitting, snapshot);
	free(fitting.items);
	jobs->is_uncertain |= failed || unread;
	if (failed)
		return error_set(error, STATUS_REFUSED, "cannot tell what fits %.200s: %s",
				 match_text(match),
				 failed->reason ?: "a source is slow; try again");
	if (unread)
		return error_set(
			error, STATUS_REFUSED,
			"cannot tell whether process %d fits %.200s, since its command or "
			"user has not been read; try again, or name the job by job: or pid",
			unread, match_text(match));
	return fitting.count || refuse_unfit(target, snapshot, error);
}

bool target_find_jobs(const struct target *target, const struct snapshot *snapshot,
		      struct found_jobs *jobs, struct error *error)
{
	if (target->match)
		return find_match(target, snapshot, jobs, error);
	const struct process *process = find_pid(target, snapshot, error);

	if (process)
		add_job(jobs, process);
	return process != NULL;
}
