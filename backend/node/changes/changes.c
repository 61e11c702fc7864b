#include "node/changes/changes.h"

#include <stdlib.h>

#include "node/changes/process_events.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "snapshot/events.h"

struct changes_source {
	struct source source;
	struct events *events;
	int root_fd;
	const struct snapshot *before;
	/* There is one of these for each process of `before`, in the same order. */
	struct reported_state *reported;
};

static bool is_on_card_of(const struct gpu *gpu, const struct gpu *other)
{
	if (gpu->pci || other->pci)
		return text_equal(gpu->pci, other->pci);
	return gpu->node == other->node && gpu->gpu_id.value == other->gpu_id.value;
}

static size_t count_on_card(const struct gpu *gpus, size_t count, const struct gpu *member)
{
	size_t found = 0;

	for_each(gpu, gpus, count)
		found += is_on_card_of(gpu, member);
	return found;
}

static bool is_first_on_card(const struct snapshot *snapshot, const struct gpu *gpu)
{
	return !count_on_card(snapshot->gpus, (size_t)(gpu - snapshot->gpus), gpu);
}

static bool has_same_gpus(const struct snapshot *one, const struct snapshot *other)
{
	if (one->gpu_count != other->gpu_count)
		return false;
	for (size_t i = 0; i < one->gpu_count; i++)
		if (!is_on_card_of(&one->gpus[i], &other->gpus[i]))
			return false;
	return true;
}

/*
 * Returns whether the named sysfs source works. Without it, GPUs or processes turn up as the
 * debugfs files that name them are read, which does not mean that they are new.
 */
static bool is_source_complete(const struct snapshot *snapshot, const char *name)
{
	const struct source_status *source = snapshot_source(snapshot, name);

	return !source || source->state == SOURCE_OK;
}

static void compare_cards(struct events *events, const struct snapshot *before,
			  const struct snapshot *now)
{
	for_each(gpu, before->gpus, before->gpu_count)
		if (is_first_on_card(before, gpu) && !count_on_card(now->gpus, now->gpu_count, gpu))
			events_add(events, EVENT_WARNING, "gpu-vanished", 0,
				   "GPU %d (%s) has vanished", gpu->index,
				   gpu->pci ? gpu->pci : "address unknown");
	for_each(gpu, now->gpus, now->gpu_count) {
		size_t was = count_on_card(before->gpus, before->gpu_count, gpu);
		size_t is = count_on_card(now->gpus, now->gpu_count, gpu);
		const char *pci = gpu->pci ? gpu->pci : "address unknown";

		if (was == is || !is_first_on_card(now, gpu) ||
		    !is_source_complete(now, "topology"))
			continue;
		if (was)
			events_add(events, EVENT_INFO, "gpu-repartitioned", 0,
				   "card %s now has %zu partition%s, not %zu", pci, is,
				   text_plural(is), was);
		else
			events_add(events, EVENT_INFO, "gpu-appeared", 0,
				   "GPU %d (%s) has appeared", gpu->index, pci);
	}
}

static const struct process *find_same_process(const struct snapshot *snapshot,
					       const struct process *process)
{
	const struct process *found = snapshot ? snapshot_process(snapshot, process->id.pid) : NULL;

	return found && process_id_equal(found->id, process->id) ? found : NULL;
}

/* Raises the events of every process, and returns the new array for self->reported. */
static struct reported_state *compare_processes(const struct changes_source *self,
						const struct snapshot *now,
						const struct sample_request *request)
{
	int64_t now_ns = request->now_ns;
	const struct snapshot *before = self->before;
	struct reported_state *all = memory_alloc(now->process_count, sizeof(*all));

	for (size_t i = 0; before && i < before->process_count; i++)
		if (!find_same_process(now, &before->processes[i]))
			process_events_report_end(self->events, &self->reported[i],
						  before->processes[i].id.pid);
	for_each(process, now->processes, now->process_count) {
		const struct process *earlier = find_same_process(before, process);
		struct reported_state *reported = &all[process - now->processes];

		if (earlier)
			*reported = self->reported[earlier - before->processes];
		else if (!before || !is_source_complete(now, "kfd"))
			process_events_skip_existing(reported, process);
		reported->names_kernels = request->exports_kernels;
		process_events_report(self->events, reported, process, now_ns);
		process_events_report_evictions(self->events, reported, process, now, self->root_fd,
						now_ns);
	}
	return all;
}

static void report_changes(struct source *source, struct snapshot *draft,
			   const struct sample_request *request)
{
	struct changes_source *self = CONTAINER_OF(source, struct changes_source, source);

	if (self->before && !has_same_gpus(self->before, draft))
		compare_cards(self->events, self->before, draft);
	struct reported_state *reported = compare_processes(self, draft, request);

	free(self->reported);
	snapshot_release(self->before);
	self->reported = reported;
	self->before = snapshot_retain(draft);
}

static void close_source(struct source *source)
{
	struct changes_source *self = CONTAINER_OF(source, struct changes_source, source);

	snapshot_release(self->before);
	free(self->reported);
	free(self);
}

struct source *changes_source_open(struct events *events, int root_fd)
{
	struct changes_source *self = memory_alloc(1, sizeof(*self));

	*self = (struct changes_source){ .source = { report_changes, close_source },
					 .events = events,
					 .root_fd = root_fd };
	return &self->source;
}
