#include "node/process/identity.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

#include "base/procfs.h"
#include "hold/protocol/holder_identity.h"
#include "node/process/captured_jobs.h"
#include "node/process/job_groups.h"
#include "node/process/job_label.h"
#include "node/process/proc_cache.h"
#include "qos/memory.h"

#define SOURCE_NAME "identity"
/* The source counts as stale once its lookups have taken this long. */
#define LATE_NS (2 * NS_PER_S)

struct identity_source {
	struct source source;
	bool is_live, in_other_namespace;
	enum job_grouping grouping;
	struct proc_cache cache;
	struct async_read lookups;
};

static void publish_identity(struct arena *arena, struct process *process,
			     const struct proc_entry *entry)
{
	struct job_labels labels;

	process->name = arena_text(arena, entry->name);
	process->command = arena_text(arena, entry->command);
	process->user = arena_text(arena, entry->user);
	process->uid = entry->uid;
	process->cgroup = arena_text(arena, entry->cgroup);
	for (const struct proc_entry *above = entry->parent; above; above = above->parent)
		*ARENA_PUSH(arena, process->ancestors, process->ancestor_count) = (struct ancestor){
			.id = above->id,
			.name = arena_text(arena, above->name),
			.command = arena_text(arena, above->command),
			.user = arena_text(arena, above->user),
			.uid = above->uid,
		};
	enum job_label_kind kind =
		job_labels_parse(process->cgroup ? process->cgroup : "", &labels);

	if (kind < JOB_LABEL_KINDS)
		process->job = arena_text(arena, labels.text[kind]);
}

/*
 * Returns whether the process is one of our holders, or has exited: KFD lists a process for a while
 * after that. Anyone can take a holder's name, so a process with queues is never left out.
 */
static bool is_left_out(const struct identity_source *self, const struct process *process,
			const struct proc_entry *entry)
{
	if (process->queue_count)
		return false;
	if (!entry)
		return self->is_live && kill(process->id.pid, 0) != 0 && errno == ESRCH;
	return entry->uid.known && holder_identity_matches(entry->name, (uint64_t)entry->uid.value);
}

/* Applies the finished lookups and begins the next. Returns whether none is outstanding. */
static bool run_lookups(struct identity_source *self, const struct sample_request *request)
{
	bool is_idle = async_read_collect(&self->lookups, 0);

	proc_cache_apply_lookups(&self->cache, &self->lookups);
	if (!is_idle)
		return false;
	proc_cache_request_lookups(&self->cache, &self->lookups, request->now_ns);
	is_idle = async_read_collect(&self->lookups, request->timeout_ns);
	proc_cache_apply_lookups(&self->cache, &self->lookups);
	return is_idle;
}

static void fill_snapshot(struct source *source, struct snapshot *draft,
			  const struct sample_request *request)
{
	struct identity_source *self = CONTAINER_OF(source, struct identity_source, source);
	size_t kept = 0, unknown = 0;

	if (self->in_other_namespace) {
		draft_set_source(
			draft, SOURCE_NAME, SOURCE_UNAVAILABLE, (struct opt_int){ 0 },
			"this is not the host's pid namespace, so processes have no names; "
			"run on the host, or with --pid=host or hostPID");
		return;
	}
	for_each(process, draft->processes, draft->process_count)
		proc_cache_visit(&self->cache, process->id, request->now_ns);
	bool has_caught_up = run_lookups(self, request);
	int64_t age_ns = has_caught_up ? 0 : request->now_ns - self->lookups.began_ns;
	struct job_links *links = memory_alloc(draft->process_count, sizeof(*links));

	for_each(process, draft->processes, draft->process_count) {
		const struct proc_entry *entry =
			proc_cache_visit(&self->cache, process->id, request->now_ns);

		if (is_left_out(self, process, entry))
			continue;
		if (entry) {
			publish_identity(draft->arena, process, entry);
			links[kept] = job_links_find(draft->arena, process, entry, self->grouping);
		}
		if (entry && !self->is_live)
			captured_jobs_read(self->cache.root_fd, draft->arena, process,
					   &links[kept]);
		unknown += !entry;
		draft->processes[kept++] = *process;
	}
	draft->process_count = kept;
	job_groups_assign(draft->processes, links, kept);
	free(links);
	proc_cache_sweep(&self->cache);
	if (!has_caught_up && age_ns + request->timeout_ns >= LATE_NS)
		draft_set_source(draft, SOURCE_NAME, SOURCE_STALE, known_int(age_ns / NS_PER_MS),
				 "a command line or user name is slow to read; look for a process "
				 "in state D, and check the directory service");
	else if (unknown && unknown == kept)
		draft_set_source(draft, SOURCE_NAME, SOURCE_UNAVAILABLE, (struct opt_int){ 0 },
				 self->is_live ? "/proc hides the GPU processes; run with sudo"
					       : "the tree has no proc/PID/stat for its processes; "
						 "copy those files to see names");
	else
		draft_set_source(draft, SOURCE_NAME, SOURCE_OK, known_int(0), NULL);
}

static void close_source(struct source *source)
{
	struct identity_source *self = CONTAINER_OF(source, struct identity_source, source);

	async_read_close(&self->lookups);
	proc_cache_clear(&self->cache);
	free(self);
}

struct source *identity_source_open(const struct source_context *context)
{
	struct identity_source *self = memory_alloc(1, sizeof(*self));

	self->source = (struct source){ fill_snapshot, close_source };
	self->is_live = context->is_live;
	self->grouping =
		context->settings ? (enum job_grouping)context->settings->grouping : GROUP_RANKS;
	self->in_other_namespace = context->is_live && !procfs_in_host_pid_namespace();
	self->cache.root_fd = context->root_fd;
	proc_lookup_init(&self->lookups);
	return &self->source;
}
