#include "node/work/work_process.h"

#include <stdlib.h>

#include "qos/memory.h"

/* A process gets many samples for this long when it is new, and after its demand has changed. */
#define NEW_FOR_NS (1500 * NS_PER_MS)
#define VARIES_FOR_NS (10 * NS_PER_S)
#define FEWEST_SAMPLES 4

static bool is_same_queue(const struct queue_plan *one, const struct queue_plan *other)
{
	return one->gpu_id == other->gpu_id && one->id.value == other->id.value &&
	       one->ring.write_address == other->ring.write_address;
}

static bool has_same_queues(const struct work_process *process, const struct process_plan *plan)
{
	bool is_same = process->queue_count == plan->queue_count;

	for (size_t i = 0; is_same && i < plan->queue_count; i++)
		is_same = is_same_queue(&process->queues[i].plan, &plan->queues[i]);
	return is_same;
}

/* Queues keep their order, so each search begins where the last one ended. */
static void replace_queues(struct work_process *process, const struct process_plan *plan)
{
	struct work_queue *queues = memory_alloc(plan->queue_count, sizeof(*queues));
	size_t next = 0;

	for (size_t i = 0; i < plan->queue_count; i++) {
		size_t old = next;

		while (old < process->queue_count &&
		       !is_same_queue(&process->queues[old].plan, &plan->queues[i]))
			old++;
		if (old < process->queue_count) {
			queues[i] = process->queues[old];
			next = old + 1;
		}
	}
	free(process->queues);
	process->queues = queues;
	process->queue_count = plan->queue_count;
}

static void replace_uses(struct work_process *process, const struct process_plan *plan,
			 int64_t now_ns)
{
	struct gpu_use *uses = NULL;
	size_t count = 0;

	for_each(queue, plan->queues, plan->queue_count) {
		if (count && uses[count - 1].gpu_id == queue->gpu_id)
			continue;
		uses = memory_resize(uses, count + 1, sizeof(*uses));
		struct gpu_use *use = &uses[count++];

		*use = (struct gpu_use){ .gpu_id = queue->gpu_id };
		for_each(old, process->uses, process->use_count)
			if (old->gpu_id == queue->gpu_id)
				*use = *old;
		use->gpu_index = queue->gpu_index;
		use->varies_until_ns = MAX(use->varies_until_ns, now_ns + NEW_FOR_NS);
	}
	free(process->uses);
	process->uses = uses;
	process->use_count = count;
}

static void forget_kernels(struct work_process *process)
{
	free(process->kernels);
	process->kernels = NULL;
	process->kernel_count = 0;
	process->kernel_total = (struct window_sum){ 0 };
}

void work_process_follow(struct work_process *process, const struct process_plan *plan,
			 int64_t now_ns)
{
	if (!has_same_queues(process, plan)) {
		replace_queues(process, plan);
		replace_uses(process, plan, now_ns);
		process->version++;
	}
	for (size_t i = 0; i < plan->queue_count; i++) {
		struct work_queue *queue = &process->queues[i];

		queue->is_still = queue->plan.has_backlog && plan->queues[i].has_backlog &&
				  queue->plan.read_index == plan->queues[i].read_index;
		queue->plan = plan->queues[i];
	}
	if (!plan->is_watched)
		forget_kernels(process);
	process->id = plan->id;
	process->is_held = plan->is_held;
	process->is_watched = plan->is_watched;
}

void work_process_release(struct work_process *process)
{
	free(process->queues);
	free(process->uses);
	free(process->kernels);
}

void work_process_count_kernel(struct work_process *process, const struct work_queue *queue,
			       float seconds)
{
	const struct ring_head *head = &queue->record.head;

	if (!queue->plan.may_run || head->state != HEAD_FOUND ||
	    head->packet.type != PACKET_DISPATCH)
		return;
	process->kernel_total.seconds[0] += seconds;
	for_each(kernel, process->kernels, process->kernel_count) {
		if (kernel->kernel_object == head->packet.dispatch.kernel_object) {
			kernel->time.seconds[0] += seconds;
			return;
		}
	}
	if (process->kernel_count < WORK_MOST_KERNELS)
		*ARRAY_PUSH(process->kernels, process->kernel_count) =
			(struct kernel_sum){ head->packet.dispatch.kernel_object, { { seconds } } };
}

void work_process_shift(struct work_process *process)
{
	size_t kept = 0;

	if (process->is_held)
		return;
	for_each(use, process->uses, process->use_count) {
		window_shift(&use->sampled);
		window_shift(&use->demand);
		window_shift(&use->overlap);
		window_shift(&use->share);
	}
	window_shift(&process->kernel_total);
	for_each(kernel, process->kernels, process->kernel_count) {
		window_shift(&kernel->time);
		if (window_total(&kernel->time, WINDOW_PARTS) > 0)
			process->kernels[kept++] = *kernel;
	}
	process->kernel_count = kept;
}

void work_process_restart(struct work_process *process)
{
	for_each(use, process->uses, process->use_count) {
		use->sampled = use->demand = use->overlap = use->share = (struct window_sum){ 0 };
		use->sample_count = 0;
	}
	forget_kernels(process);
}

void gpu_use_note(struct gpu_use *use, enum demand demand, int64_t now_ns)
{
	if (demand != use->latest && demand != DEMAND_UNKNOWN && use->latest != DEMAND_UNKNOWN)
		use->varies_until_ns = now_ns + VARIES_FOR_NS;
	use->latest = demand;
}

void gpu_use_count(struct gpu_use *use, unsigned rivals, float seconds)
{
	if (use->latest == DEMAND_UNKNOWN)
		return;
	use->sample_count = MIN(use->sample_count + 1, FEWEST_SAMPLES);
	use->sampled.seconds[0] += seconds;
	if (use->latest == DEMAND_NONE)
		return;
	use->demand.seconds[0] += seconds;
	use->overlap.seconds[0] += rivals ? seconds : 0;
	use->share.seconds[0] += seconds / (float)(rivals + 1);
}

/* A tenth of a point is already finer than the samples can tell. */
static struct opt_real to_percent(const struct window_sum *sum, size_t parts, double whole)
{
	return known_real((double)(int)(1000 * window_total(sum, parts) / whole + 0.5) / 10);
}

struct gpu_load work_process_load(const struct work_process *process, const struct gpu_use *use,
				  size_t parts)
{
	struct gpu_load load = { .gpu_id = use->gpu_id };
	double sampled = window_total(&use->sampled, parts);

	if (process->is_held)
		load.demand_percent = load.overlap_percent = load.share_percent = known_real(0);
	if (process->is_held || use->sample_count < FEWEST_SAMPLES || sampled <= 0)
		return load;
	load.demand_percent = to_percent(&use->demand, parts, sampled);
	load.overlap_percent = to_percent(&use->overlap, parts, sampled);
	if (load.overlap_percent.value <= WORK_MOST_OVERLAP_PERCENT)
		load.share_percent = to_percent(&use->share, parts, sampled);
	return load;
}
