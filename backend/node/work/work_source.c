#include "node/work/work_source.h"

#include <stdlib.h>
#include <string.h>

#include "node/work/naming.h"
#include "node/work/sampler.h"
#include "qos/memory.h"
#include "qos/text.h"

/* A snapshot lists this many kernels of a process, since it may be recorded every second. */
#define MOST_LISTED_KERNELS 32
/* A command that prints a report waits this long for the first samples, and for names. */
#define FIRST_SAMPLES_TIMEOUT_NS NS_PER_S
#define NAMES_TIMEOUT_NS (10 * NS_PER_S)
/* What was at a head longer ago than this is not shown as being there now. */
#define OLDEST_HEAD_NS (2 * NS_PER_S)

struct work_source {
	struct source source;
	struct work_sampler *sampler;
	struct naming naming;
	struct snapshot *draft; /* of the pass that is under way */
};

static int compare_plans(const void *left, const void *right)
{
	const struct queue_plan *one = left, *other = right;

	return COMPARE(one->gpu_index, other->gpu_index) ?: COMPARE(one->position, other->position);
}

static struct queue_plan plan_queue(const struct process *process, const struct queue *queue,
				    const struct gpu *gpu)
{
	return (struct queue_plan){
		.ring = { .read_address = (uint64_t)queue->read_address.value,
			  .write_address = (uint64_t)queue->write_address.value,
			  .base = (uint64_t)queue->ring_base.value,
			  .bytes = (uint64_t)queue->ring_bytes.value,
			  .is_pm4 = queue->is_pm4 },
		.id = queue->id,
		.gpu_id = queue->gpu_id.value,
		.gpu_index = gpu->index,
		.position = (size_t)(queue - process->queues),
		.read_index = queue->read_index.value,
		.has_backlog = queue->backlog_packets.value > 0,
		.may_run = !process->hold && (queue->in_runlist.value || !queue->in_runlist.known),
	};
}

static struct process_plan plan_process(const struct work_source *self,
					const struct process *process,
					const struct sample_request *request)
{
	struct process_plan plan = {
		.id = process->id,
		.is_watched = sample_request_watches(request, process->id.pid),
		.is_held = process->hold && !text_equal(process->hold->kind, "governor"),
	};

	for_each(queue, process->queues, process->queue_count) {
		const struct gpu *gpu = snapshot_gpu(self->draft, queue->gpu_id);

		if (gpu && queue->type == QUEUE_COMPUTE)
			*ARRAY_PUSH(plan.queues, plan.queue_count) =
				plan_queue(process, queue, gpu);
	}
	array_sort(plan.queues, plan.queue_count, sizeof(*plan.queues), compare_plans);
	return plan;
}

/* If we know of no queue's indices there is nothing to sample, and the source "activity" says why.
 */
static bool can_read_queues(const struct snapshot *draft)
{
	for_each(process, draft->processes, draft->process_count)
		for_each(queue, process->queues, process->id.start_time ? process->queue_count : 0)
			if (queue->write_address.known)
				return true;
	return false;
}

static void follow_draft(struct work_source *self, const struct sample_request *request)
{
	struct process_plan *plans = NULL;
	size_t count = 0;
	bool can_read = can_read_queues(self->draft);

	if (can_read)
		draft_set_source(self->draft, "work", SOURCE_OK, known_int(0), NULL);
	for_each(process, self->draft->processes, can_read ? self->draft->process_count : 0) {
		struct process_plan plan = plan_process(self, process, request);

		if (plan.queue_count)
			*ARRAY_PUSH(plans, count) = plan;
	}
	if (request->watched_count)
		work_sampler_keep_everything(self->sampler);
	work_sampler_follow(self->sampler, plans, count,
			    MIN(request->timeout_ns, FIRST_SAMPLES_TIMEOUT_NS));
	for_each(plan, plans, count)
		free(plan->queues);
	free(plans);
}

static void publish_head(struct work_source *self, struct process *process,
			 const struct work_queue *from)
{
	const struct head_record *record = &from->record;
	const struct packet *packet = &record->head.packet;
	struct queue *queue = &process->queues[from->plan.position];

	if (from->plan.ring.is_pm4 ||
	    record->read_ns < clock_now_ns(&system_clock) - OLDEST_HEAD_NS)
		return;
	if (record->head.state == HEAD_NONE)
		queue->waiting_packets = known_int(0);
	if (record->head.state != HEAD_FOUND)
		return;
	queue->waiting_packets =
		known_int((int64_t)(record->head.write_index - record->head.index));
	struct queue_head *head = queue->head = arena_alloc(self->draft->arena, sizeof(*head));

	head->type = packet->type;
	head->age_ms = (record->read_ns - record->since_ns) / NS_PER_MS;
	if (packet->type == PACKET_DISPATCH) {
		head->grid.known = true;
		memcpy(head->grid.value, packet->dispatch.grid, sizeof(head->grid.value));
		naming_want(&self->naming, process->id, packet->dispatch.kernel_object,
			    &head->kernel);
	} else if (packet->type == PACKET_BARRIER) {
		head->waits_for = arena_text(
			self->draft->arena, record->waits_for[0] ? record->waits_for : "no signal");
		head->waits_for_queue = record->waits_for_queue;
	}
}

static void publish_kernels(struct work_source *self, struct process *process,
			    const struct work_process *from, size_t parts)
{
	double total = window_total(&from->kernel_total, parts);

	process->kernels =
		arena_array(self->draft->arena, from->kernel_count, sizeof(*process->kernels));
	for_each(sum, from->kernels, from->kernel_count) {
		double seconds = window_total(&sum->time, parts);

		if (seconds <= 0)
			continue;
		struct kernel_time *kernel = &process->kernels[process->kernel_count++];

		kernel->percent = 100 * seconds / total;
		naming_want(&self->naming, process->id, sum->kernel_object, &kernel->name);
	}
}

static void publish_process(void *context, const struct work_process *from, size_t parts,
			    const char *problem)
{
	struct work_source *self = context;
	struct snapshot *draft = self->draft;
	struct process *process = (struct process *)snapshot_process(draft, from->id.pid);

	for_each(use, from->uses, from->use_count)
		*ARENA_PUSH(draft->arena, process->loads, process->load_count) =
			problem ? (struct gpu_load){ .gpu_id = use->gpu_id }
				: work_process_load(from, use, parts);
	if (problem)
		draft_set_source(draft, "work", SOURCE_STALE, (struct opt_int){ 0 }, problem);
	if (problem || !from->is_watched)
		return;
	for_each(queue, from->queues, from->queue_count)
		publish_head(self, process, queue);
	publish_kernels(self, process, from, parts);
}

static void fill_snapshot(struct source *source, struct snapshot *draft,
			  const struct sample_request *request)
{
	struct work_source *self = CONTAINER_OF(source, struct work_source, source);

	self->draft = draft;
	follow_draft(self, request);
	work_sampler_report(self->sampler, publish_process, self);
	for_each(process, draft->processes, draft->process_count)
		draft_sum_up_loads(process);
	naming_fill(&self->naming, draft,
		    request->watched_count ? WORK_MOST_KERNELS : MOST_LISTED_KERNELS,
		    MIN(request->timeout_ns, NAMES_TIMEOUT_NS));
}

static void close_source(struct source *source)
{
	struct work_source *self = CONTAINER_OF(source, struct work_source, source);

	work_sampler_free(self->sampler);
	naming_release(&self->naming);
	free(self);
}

struct source *work_source_open(const struct source_context *context)
{
	struct work_source *self = memory_alloc(1, sizeof(*self));

	self->source = (struct source){ .fill = fill_snapshot, .close = close_source };
	self->naming.context = context;
	self->sampler = work_sampler_new(context->root_fd);
	return &self->source;
}
