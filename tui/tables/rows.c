#include "tables/rows.h"

#include <stdlib.h>

#include "qos/admin.h"
#include "qos/memory.h"

static void count_queues(struct process_row *row, const struct snapshot *snapshot)
{
	const struct process *process = row->process;
	bool is_known = process->queue_count || process->state != PROCESS_UNKNOWN;

	for_each(queue, process->queues, process->queue_count) {
		const struct gpu *gpu = snapshot_gpu(snapshot, queue->gpu_id);

		if (gpu && gpu->index >= 0 && gpu->index < LIMIT_GPUS)
			row->gpus[gpu->index] = true;
		row->compute_queues.value += queue->type == QUEUE_COMPUTE;
		row->sdma_queues.value += queue->type == QUEUE_SDMA;
		is_known &= queue->type != QUEUE_UNKNOWN;
	}
	row->compute_queues.known = row->sdma_queues.known = is_known;
}

static struct process_row make_process_row(const struct rows *rows, const struct process *process)
{
	const struct hold *hold = process->hold;
	size_t qp_count;
	const struct qp *qps = rdma_qps_of(&rows->snapshot->rdma, process->id.pid, &qp_count);
	struct process_row row = {
		.rows = rows,
		.process = process,
		.ranks = 1,
		.role = process->role,
		.state = hold ? PROCESS_HELD : process->state,
		.state_ms = process->state_ms,
		.backlog_packets = process->backlog_packets,
		.vram_bytes = process->vram_bytes,
		.packets_per_s = process->packets_per_s,
		.demand_percent = process->demand_percent,
		.share_percent = process->share_percent,
	};

	count_queues(&row, rows->snapshot);
	for_each(qp, qps, qp_count)
		row.qps[qp->state]++;
	if (hold) {
		row.held_ranks = 1;
		row.held_by_us = hold->ours;
		row.others_hold = !hold->ours || hold->claims > 1 ? hold : NULL;
		row.left_ms = hold->left_ms;
	}
	return row;
}

int rows_urgency(enum process_state state)
{
	static const int urgency[] = {
		[PROCESS_IDLE] = 0,    [PROCESS_UNKNOWN] = 1,	  [PROCESS_BUSY] = 2,
		[PROCESS_STALLED] = 3, [PROCESS_OFF_RUNLIST] = 4, [PROCESS_HELD] = 5,
	};

	return urgency[state];
}

/* Adds one more rank's values to its job's totals. */
static void add_rank(struct process_row *job, const struct process_row *rank)
{
	job->ranks++;
	if (job->role != ROLE_ONLINE && rank->role != ROLE_OFFLINE)
		job->role = rank->role;
	if (rows_urgency(rank->state) > rows_urgency(job->state) ||
	    (rank->state == job->state && rank->state_ms.value > job->state_ms.value)) {
		job->state = rank->state;
		job->state_ms = rank->state_ms;
	}
	for (size_t i = 0; i < LIMIT_GPUS; i++)
		job->gpus[i] |= rank->gpus[i];
	for (size_t i = 0; i < QP_STATES; i++)
		job->qps[i] += rank->qps[i];
	opt_int_add(&job->compute_queues, rank->compute_queues);
	opt_int_add(&job->sdma_queues, rank->sdma_queues);
	opt_int_add(&job->backlog_packets, rank->backlog_packets);
	opt_int_add(&job->vram_bytes, rank->vram_bytes);
	job->packets_per_s.known &= rank->packets_per_s.known;
	job->packets_per_s.value += rank->packets_per_s.value;
	/* While one rank is unknown, 0 would pass for idleness; more is a useful lower bound. */
	if (rank->demand_percent.value > job->demand_percent.value ||
	    (!rank->demand_percent.known && job->demand_percent.value <= 0)) {
		job->demand_percent = rank->demand_percent;
		job->share_percent = rank->share_percent;
	}
	job->held_ranks += rank->held_ranks;
	job->held_by_us |= rank->held_by_us;
	if (!job->others_hold)
		job->others_hold = rank->others_hold;
	if (rank->left_ms.known &&
	    (!job->left_ms.known || rank->left_ms.value < job->left_ms.value))
		job->left_ms = rank->left_ms;
}

static void add_job(struct rows *rows, const struct process *const *ranks, size_t count)
{
	struct process_row *job = &rows->items[rows->count++];

	*job = make_process_row(rows, ranks[0]);
	job->job = job;
	for (size_t i = 0; count > 1 && i < count; i++) {
		struct process_row *rank = &rows->items[rows->count++];

		*rank = make_process_row(rows, ranks[i]);
		rank->job = job;
		if (i)
			add_rank(job, rank);
	}
}

static int64_t get_leader_pid(const struct process *process)
{
	return process->launcher_pid.known ? process->launcher_pid.value : process->id.pid;
}

/* This order puts the ranks of each job next to each other. */
static int compare_by_job(const void *left, const void *right)
{
	const struct process *one = *(const struct process *const *)left;
	const struct process *other = *(const struct process *const *)right;
	int order = COMPARE(get_leader_pid(one), get_leader_pid(other));

	if (!order)
		order = COMPARE(one->launcher_pid.known, other->launcher_pid.known);
	return order ? order : COMPARE(one->id.pid, other->id.pid);
}

static bool knows_qps(const struct snapshot *snapshot)
{
	const struct source_status *source = snapshot_source(snapshot, "qps");

	if (!source)
		source = snapshot_source(snapshot, "rdma");
	return snapshot->rdma.qp_count || (source && source->state != SOURCE_UNAVAILABLE);
}

void rows_build(struct rows *rows, const struct snapshot *snapshot)
{
	size_t count = snapshot->process_count;
	const struct process **sorted = memory_alloc(count, sizeof(const struct process *));

	free(rows->gpus);
	*rows = (struct rows){
		.snapshot = snapshot,
		.knows_qps = knows_qps(snapshot),
		.items = memory_resize(rows->items, count + count / 2, sizeof(*rows->items)),
	};
	rows->gpus = gpu_rows_build(snapshot, &rows->gpu_count);
	for (size_t i = 0; i < count; i++)
		sorted[i] = &snapshot->processes[i];
	array_sort(sorted, count, sizeof(const struct process *), compare_by_job);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && process_in_same_job(sorted[first], sorted[end]))
			end++;
		add_job(rows, sorted + first, end - first);
	}
	free(sorted);
}

void rows_release(struct rows *rows)
{
	free(rows->items);
	free(rows->gpus);
}

const struct process_row *rows_find(const struct rows *rows, struct process_id id)
{
	for_each(row, rows->items, rows->count)
		if (row->ranks == 1 && process_id_equal(row->process->id, id))
			return row;
	return NULL;
}

struct opt_int rows_left_ms(const struct process_row *row)
{
	int64_t age_ms = row->rows->age_ms;

	return (struct opt_int){ row->left_ms.known, MAX(row->left_ms.value, age_ms) - age_ms };
}

const struct process_row *rows_next_to_expire(const struct rows *rows)
{
	const struct process_row *next = NULL;

	for_each(row, rows->items, rows->count)
		if (row->held_by_us && row->left_ms.known &&
		    (!next || row->left_ms.value < next->left_ms.value))
			next = row;
	return next;
}

int rows_connected_qps(const struct process_row *row)
{
	return row->qps[QP_RTR] + row->qps[QP_RTS] + row->qps[QP_SQD] + row->qps[QP_SQE];
}

int rows_held_count(const struct rows *rows)
{
	int count = 0;

	for_each(row, rows->items, rows->count)
		if (row->ranks == 1)
			count += row->held_ranks;
	return count;
}

bool rows_knows_governor(const struct snapshot *snapshot)
{
	const struct source_status *source = snapshot_source(snapshot, ADMIN_SOURCE);

	return !source || source->state != SOURCE_UNAVAILABLE;
}

const struct governor_status *rows_active_governor(const struct snapshot *snapshot)
{
	return snapshot->governor && snapshot->governor->state != GOVERNOR_OFF ? snapshot->governor
									       : NULL;
}
