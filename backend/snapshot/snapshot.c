/*
 * Creates and frees snapshots, keeps their arrays in order, and looks things up in them. It
 * implements snapshot/draft.h and the functions of qos/snapshot.h, apart from the JSON ones.
 */
#include "snapshot/draft.h"

#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"

/* The snapshot comes first, so that freeing it frees the whole. */
struct snapshot_allocation {
	struct snapshot snapshot;
	struct arena arena;
	/* This is outside the snapshot, so that copying one never races with a release. */
	atomic_int references;
};

struct snapshot *draft_new(void)
{
	struct snapshot_allocation *allocation = memory_alloc(1, sizeof(*allocation));

	allocation->snapshot.schema = SNAPSHOT_SCHEMA;
	allocation->snapshot.arena = &allocation->arena;
	atomic_init(&allocation->references, 1);
	return &allocation->snapshot;
}

const struct snapshot *snapshot_retain(const struct snapshot *snapshot)
{
	if (snapshot)
		atomic_fetch_add(&((struct snapshot_allocation *)snapshot)->references, 1);
	return snapshot;
}

void snapshot_release(const struct snapshot *snapshot)
{
	struct snapshot_allocation *owned = (struct snapshot_allocation *)snapshot;

	if (!owned || atomic_fetch_sub(&owned->references, 1) > 1)
		return;
	arena_clear(&owned->arena);
	free(owned);
}

static int compare_pids(const void *one, const void *other)
{
	return COMPARE(((const struct process *)one)->id.pid,
		       ((const struct process *)other)->id.pid);
}

void draft_sum_up_loads(struct process *process)
{
	struct gpu_load busiest = { .demand_percent = known_real(0),
				    .share_percent = known_real(0) };
	bool is_whole = process->load_count || process->state != PROCESS_UNKNOWN;

	for_each(queue, process->queues, process->load_count ? 0 : process->queue_count)
		is_whole &= queue->type == QUEUE_SDMA;
	for_each(load, process->loads, process->load_count) {
		is_whole &= load->demand_percent.known;
		if (load->demand_percent.value > busiest.demand_percent.value)
			busiest = *load;
	}
	/* While one GPU is unknown, 0 would pass for idleness; more is a useful lower bound. */
	if (is_whole || busiest.demand_percent.value > 0) {
		process->demand_percent = busiest.demand_percent;
		process->share_percent = busiest.share_percent;
	}
}

void draft_sort_processes(struct snapshot *draft)
{
	array_sort(draft->processes, draft->process_count, sizeof(struct process), compare_pids);
}

const struct process *snapshot_process(const struct snapshot *snapshot, pid_t pid)
{
	struct process key = { .id.pid = pid };

	return array_search(&key, snapshot->processes, snapshot->process_count, sizeof(key),
			    compare_pids);
}

bool process_knows_runlist(const struct process *process)
{
	for_each(queue, process->queues, process->queue_count)
		if (queue->in_runlist.known)
			return true;
	return false;
}

bool event_is_routine(const struct event *event)
{
	return text_equal(event->kind, EVENT_QUEUES_CHANGED) ||
	       text_equal(event->kind, EVENT_EVICTED);
}

const struct gpu *snapshot_gpu(const struct snapshot *snapshot, struct opt_int gpu_id)
{
	for_each(gpu, snapshot->gpus, snapshot->gpu_count)
		if (gpu_id.known && gpu->gpu_id.known && gpu->gpu_id.value == gpu_id.value)
			return gpu;
	return NULL;
}

const struct source_status *snapshot_source(const struct snapshot *snapshot, const char *name)
{
	for_each(source, snapshot->sources, snapshot->source_count)
		if (text_equal(source->name, name))
			return source;
	return NULL;
}

void draft_set_source(struct snapshot *draft, const char *name, enum source_state state,
		      struct opt_int age_ms, const char *reason)
{
	const char *clean_name = arena_text(draft->arena, name);
	struct source_status *source = (struct source_status *)snapshot_source(draft, clean_name);

	if (!source)
		source = ARENA_PUSH(draft->arena, draft->sources, draft->source_count);
	*source = (struct source_status){
		.name = clean_name,
		.state = state,
		.reason = arena_text(draft->arena, reason),
		.age_ms = age_ms,
	};
}

/* Returns -1 for the kernel's own QPs, so that they sort first. */
static int64_t qp_owner_pid(const struct qp *qp)
{
	return qp->pid.known ? qp->pid.value : -1;
}

static int compare_qps(const void *left, const void *right)
{
	const struct qp *one = left, *other = right;

	if (qp_owner_pid(one) != qp_owner_pid(other))
		return COMPARE(qp_owner_pid(one), qp_owner_pid(other));
	if (one->device == other->device)
		return COMPARE(one->lqpn, other->lqpn);
	int by_device = strcmp(one->device ? one->device : "", other->device ? other->device : "");

	return by_device ? by_device : COMPARE(one->lqpn, other->lqpn);
}

void draft_sort_qps(struct rdma *rdma)
{
	array_sort(rdma->qps, rdma->qp_count, sizeof(struct qp), compare_qps);
}

/* Returns the index of the first QP whose owner's pid is at least @pid. */
static size_t find_first_qp(const struct rdma *rdma, int64_t pid)
{
	size_t low = 0, high = rdma->qp_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (qp_owner_pid(&rdma->qps[middle]) < pid)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct qp *rdma_qps_of(const struct rdma *rdma, int64_t pid, size_t *count)
{
	size_t first = find_first_qp(rdma, pid);

	*count = find_first_qp(rdma, pid + 1) - first;
	return *count ? &rdma->qps[first] : NULL;
}

bool source_awaits_first_read(const struct source_status *source)
{
	return !source->age_ms.known && source->reason &&
	       text_after(source->reason, SOURCE_STILL_READING);
}
