#include "tables/qp_rows.h"

#include <stdlib.h>

#include "qos/memory.h"
#include "qos/text.h"

/* Linux pids fit in this many bits. */
#define PID_BITS 22

/* A sum's row has one of these as the minor part of its list id. A QP's row has 0 or more. */
enum {
	ID_PROCESS = -1,
	ID_JOB = -2,
	ID_KERNEL = -3
};

struct qp_rows_builder {
	struct qp_rows *out;
	const struct rdma *rdma;
	struct list *list;
	size_t qps_left; /* bounds the rows, as a damaged recording can list a process twice */
};

bool qp_rows_keeps_peers_waiting(const struct process_row *row)
{
	return rows_connected_qps(row) &&
	       (row->state == PROCESS_HELD || row->state == PROCESS_STALLED ||
		row->state == PROCESS_OFF_RUNLIST);
}

/*
 * The id includes the start time, so that the selection cannot move to a process that reuses the
 * pid.
 */
static int64_t make_owner_id(const struct qp_sum *sum)
{
	uint64_t start_time = sum->row ? (uint64_t)sum->row->process->id.start_time : 0;

	return (int64_t)(start_time << PID_BITS ^ (uint64_t)sum->pid.value);
}

/*
 * The id is a hash of the device and the QP's number. QPs 0 and 1 exist on every port of a device,
 * so for them the port counts too.
 */
static int64_t make_qp_id(const struct qp *qp)
{
	uint32_t place = (uint32_t)qp->port.value * (qp->lqpn <= 1);

	for (const char *letter = qp->device; letter && *letter; letter++)
		place = place * 31 + (unsigned char)*letter;
	return (int64_t)(place & INT32_MAX) << 32 | (uint32_t)qp->lqpn;
}

static const struct qp_row *add_row(struct qp_rows_builder *builder, const struct qp_sum *sum,
				    const struct qp *qp)
{
	struct qp_row *row = &builder->out->items[builder->out->count++];

	*row = (struct qp_row){ .sum = sum, .qp = qp };
	return row;
}

static struct qp_sum *add_sum(struct qp_rows_builder *builder, struct qp_sum first, int64_t kind)
{
	struct qp_sum *sum = &builder->out->sums[builder->out->sum_count++];

	*sum = first;
	list_add(builder->list, add_row(builder, sum, NULL),
		 (struct list_id){ .major = make_owner_id(sum), .minor = kind });
	return sum;
}

static void count_qp(struct qp_sum *sum, const struct qp *qp)
{
	sum->device = !sum->count || text_equal(sum->device, qp->device) ? qp->device : NULL;
	sum->count++;
	sum->states[qp->state]++;
	sum->compared += qp->moved.known;
	sum->moved += qp->moved.known && qp->moved.value;
}

static void add_qp(struct qp_rows_builder *builder, struct qp_sum *sum, const struct qp *qp)
{
	if (!builder->qps_left)
		return;
	builder->qps_left--;
	count_qp(sum, qp);
	list_add_child(builder->list, add_row(builder, sum, qp),
		       (struct list_id){ .major = make_owner_id(sum), .minor = make_qp_id(qp) });
}

/*
 * Adds a process's sum and its QPs, and counts them in @job unless that is NULL. Failed QPs come
 * first, because among thousands they would not be found.
 */
static void add_process(struct qp_rows_builder *builder, struct qp_sum first, struct qp_sum *job)
{
	size_t count;
	const struct qp *qps = rdma_qps_of(builder->rdma, first.pid.value, &count);

	if (!count)
		return;
	struct qp_sum *sum = add_sum(builder, first, ID_PROCESS);

	for_each(qp, qps, count)
		if (qp->state == QP_ERR)
			add_qp(builder, sum, qp);
	for_each(qp, qps, count) {
		if (qp->state != QP_ERR)
			add_qp(builder, sum, qp);
		if (job)
			count_qp(job, qp);
	}
}

static struct qp_sum make_empty_sum(const struct process_row *row)
{
	return (struct qp_sum){ .row = row, .pid = known_int(row->process->id.pid) };
}

static void add_job(struct qp_rows_builder *builder, const struct process_row *job)
{
	int count = 0;

	for_each(in_state, job->qps, QP_STATES)
		count += *in_state;
	if (!count)
		return;
	if (job->ranks == 1) {
		add_process(builder, make_empty_sum(job), NULL);
		return;
	}
	struct qp_sum *sum = add_sum(builder, make_empty_sum(job), ID_JOB);

	for_each(rank, job + 1, job->ranks)
		add_process(builder, make_empty_sum(rank), sum);
}

static void add_jobs(struct qp_rows_builder *builder, const struct rows *rows, bool in_trouble)
{
	for_each(row, rows->items, rows->count)
		if (row->job == row &&
		    (row->qps[QP_ERR] || qp_rows_keeps_peers_waiting(row)) == in_trouble)
			add_job(builder, row);
}

static const char *find_owner_name(const struct rdma *rdma, int64_t pid)
{
	for_each(owner, rdma->owners, rdma->owner_count)
		if (owner->pid == pid)
			return owner->name;
	return NULL;
}

/* This relies on the snapshot's QPs being sorted by pid. */
static bool is_first_of_process(const struct rdma *rdma, const struct qp *qp)
{
	return qp->pid.known &&
	       (qp == rdma->qps || !qp[-1].pid.known || qp[-1].pid.value != qp->pid.value);
}

/* Adds the processes that have QPs but do not use a GPU. */
static void add_other_processes(struct qp_rows_builder *builder, const struct snapshot *snapshot)
{
	const struct rdma *rdma = builder->rdma;

	for_each(qp, rdma->qps, rdma->qp_count)
		if (is_first_of_process(rdma, qp) &&
		    !snapshot_process(snapshot, (pid_t)qp->pid.value))
			add_process(builder,
				    (struct qp_sum){ .pid = qp->pid,
						     .name = find_owner_name(rdma, qp->pid.value) },
				    NULL);
}

static void add_ownerless(struct qp_rows_builder *builder, bool of_kernel)
{
	struct qp_sum first = { .name = of_kernel ? "(the kernel)" : "(owner unknown)" };
	struct qp_sum *sum = NULL;

	for_each(qp, builder->rdma->qps, builder->rdma->qp_count) {
		if (qp->pid.known || (qp->kernel_owner != NULL) != of_kernel)
			continue;
		if (!sum)
			sum = add_sum(builder, first, of_kernel ? ID_KERNEL : ID_PROCESS);
		add_qp(builder, sum, qp);
	}
}

void qp_rows_build(struct qp_rows *qp_rows, const struct rows *rows, struct list *list)
{
	const struct rdma *rdma = &rows->snapshot->rdma;
	struct qp_rows_builder builder = {
		.out = qp_rows, .rdma = rdma, .list = list, .qps_left = rdma->qp_count
	};
	size_t most_sums = rows->count + 2;

	for_each(qp, rdma->qps, rdma->qp_count)
		most_sums += is_first_of_process(rdma, qp);
	*qp_rows = (struct qp_rows){
		.sums = memory_resize(qp_rows->sums, most_sums, sizeof(*qp_rows->sums)),
		.items = memory_resize(qp_rows->items, most_sums + rdma->qp_count,
				       sizeof(*qp_rows->items)),
	};
	list_clear(list);
	add_jobs(&builder, rows, true);
	add_jobs(&builder, rows, false);
	add_other_processes(&builder, rows->snapshot);
	add_ownerless(&builder, false);
	add_ownerless(&builder, true);
	list_arrange(list);
}

void qp_rows_release(struct qp_rows *qp_rows)
{
	free(qp_rows->sums);
	free(qp_rows->items);
}
