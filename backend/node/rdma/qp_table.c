#include "node/rdma/qp_table.h"

#include <stdlib.h>

#include "qos/memory.h"

#define LAST_PER_PORT_QPN 1

/* Numbers are unique on a device, except that each port has its own QP 0 and QP 1. */
static uint64_t key_of(const struct nldev_qp *qp)
{
	return (uint64_t)qp->lqpn << 32 | (qp->lqpn <= LAST_PER_PORT_QPN ? qp->port : 0);
}

static int compare_qps(const void *one, const void *other)
{
	return COMPARE(key_of(one), key_of(other));
}

/* Compares @qp with @before, the QP that had its number in the last dump, or NULL. */
static struct tracked_qp track_qp(const struct nldev_qp *qp, const struct tracked_qp *before,
				  struct qp_owner_finder *owners)
{
	struct tracked_qp now = {
		.seen = *qp,
		.process = qp_owner_find(owners, qp),
		.has_failed = qp->state == QP_ERR,
	};

	/* Another domain or owner means that the number was reused. */
	if (!before || before->seen.pdn.value != qp->pdn.value ||
	    (now.process && before->process && now.process != before->process))
		return now;
	/* Every thread that named the process may have exited since. */
	if (!now.process)
		now.process = qp_owner_of_thread(owners, (uint32_t)before->process);
	now.has_failed &= before->seen.state != QP_ERR;
	/* Connecting sets the sequence numbers too. */
	if (before->seen.state == qp->state)
		now.moved = known_bool(before->seen.sq_psn != qp->sq_psn ||
				       before->seen.rq_psn != qp->rq_psn);
	return now;
}

/*
 * The kernel resumes a dump by position, so QPs destroyed during it hide live ones. A QP is
 * therefore dropped only when two dumps in a row lack it.
 */
static void keep_missing_once(struct qp_table *table, const struct tracked_qp *missing)
{
	if (!missing->was_missed)
		table->qps[table->qp_count++] = (struct tracked_qp){
			.seen = missing->seen,
			.process = missing->process,
			.was_missed = true,
		};
}

void qp_table_update(struct qp_table *table, struct nldev_reply *dump,
		     struct qp_owner_finder *owners)
{
	struct qp_table old = *table;
	size_t next = 0;

	table->qps = memory_resize(NULL, old.qp_count + dump->qp_count, sizeof(*table->qps));
	table->qp_count = 0;
	array_sort(dump->qps, dump->qp_count, sizeof(*dump->qps), compare_qps);
	for_each(qp, dump->qps, dump->qp_count) {
		const struct tracked_qp *before = NULL;

		if (qp > dump->qps && key_of(qp) == key_of(qp - 1))
			continue;
		while (next < old.qp_count && key_of(&old.qps[next].seen) < key_of(qp))
			keep_missing_once(table, &old.qps[next++]);
		if (next < old.qp_count && key_of(&old.qps[next].seen) == key_of(qp))
			before = &old.qps[next++];
		table->qps[table->qp_count++] = track_qp(qp, before, owners);
	}
	while (next < old.qp_count)
		keep_missing_once(table, &old.qps[next++]);
	free(old.qps);
}
