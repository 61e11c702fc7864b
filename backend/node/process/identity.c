#include "node/process/identity.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

#include "base/procfs.h"
#include "hold/protocol/types.h"
#include "node/process/job_label.h"
#include "node/process/launchers.h"
#include "node/process/proc_cache.h"
#include "qos/memory.h"
#include "qos/text.h"

#define SOURCE_NAME "identity"
#define LATE_NS (2 * NS_PER_S)

struct identity {
	struct source source;
	bool is_live, in_other_namespace;
	struct family family;
	struct lookups *lookups;
	int64_t asked_ns;
};

static void describe(struct arena *arena, struct process *process, const struct relative *relative)
{
	struct labels labels;

	process->name = arena_text(arena, relative->name);
	process->command = arena_text(arena, relative->command);
	process->user = arena_text(arena, relative->user);
	process->uid = relative->uid;
	process->cgroup = arena_text(arena, relative->cgroup);
	for (const struct relative *above = relative->parent; above; above = above->parent)
		*ARENA_PUSH(arena, process->ancestors, process->ancestor_count) = (struct ancestor){
			.id = above->id,
			.name = arena_text(arena, above->name),
			.command = arena_text(arena, above->command),
			.user = arena_text(arena, above->user),
			.uid = above->uid,
		};
	process->launcher_pid = launchers_find(process);
	enum label_kind kind = labels_of(process->cgroup ? process->cgroup : "", &labels);

	if (kind < LABEL_KINDS)
		process->job = arena_text(arena, labels.text[kind]);
}

/* Anyone can take a holder's name, but not hide queues behind it. KFD lists one past its exit. */
static bool is_left_out(const struct identity *self, const struct process *process,
			const struct relative *relative)
{
	if (process->queue_count)
		return false;
	if (!relative)
		return self->is_live && kill(process->id.pid, 0) != 0 && errno == ESRCH;
	return text_equal(relative->name, HOLD_PROGRAM) && relative->uid.known &&
	       relative->uid.value == 0;
}

/* Returns whether the worker has caught up. */
static bool look_up(struct identity *self, const struct round *round)
{
	bool is_idle = lookups_wait(self->lookups, 0);

	family_learn(&self->family, self->lookups);
	if (!is_idle)
		return false;
	self->asked_ns = round->now_ns;
	family_ask(&self->family, self->lookups);
	is_idle = lookups_wait(self->lookups, round->patience_ns);
	family_learn(&self->family, self->lookups);
	return is_idle;
}

static void fill(struct source *source, struct snapshot *draft, const struct round *round)
{
	struct identity *self = CONTAINER_OF(source, struct identity, source);
	size_t kept = 0, unknown = 0;

	if (self->in_other_namespace) {
		draft_set_source(
			draft, SOURCE_NAME, SOURCE_UNAVAILABLE, (struct opt_int){ 0 },
			"this is not the host's pid namespace, so processes have no names; "
			"run on the host, or with --pid=host or hostPID");
		return;
	}
	for_each(process, draft->processes, draft->process_count)
		family_visit(&self->family, process->id, round->now_ns);
	bool has_caught_up = look_up(self, round);
	int64_t age_ns = has_caught_up ? 0 : round->now_ns - self->asked_ns;

	for_each(process, draft->processes, draft->process_count) {
		const struct relative *relative =
			family_visit(&self->family, process->id, round->now_ns);

		if (is_left_out(self, process, relative))
			continue;
		if (relative)
			describe(draft->arena, process, relative);
		unknown += !relative;
		draft->processes[kept++] = *process;
	}
	draft->process_count = kept;
	family_sweep(&self->family);
	if (!has_caught_up && age_ns + round->patience_ns >= LATE_NS)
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
	struct identity *self = CONTAINER_OF(source, struct identity, source);

	lookups_free(self->lookups);
	family_clear(&self->family);
	free(self);
}

struct source *identity_source_open(const struct source_context *context)
{
	struct identity *self = memory_alloc(1, sizeof(*self));

	self->source = (struct source){ fill, close_source };
	self->is_live = context->is_live;
	self->in_other_namespace = context->is_live && !procfs_in_host_pid_namespace();
	self->family.root_fd = context->root_fd;
	self->lookups = lookups_new(context->root_fd);
	return &self->source;
}
