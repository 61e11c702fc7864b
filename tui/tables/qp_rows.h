/*
 * Arranges a snapshot's RDMA queue pairs (QPs) into the rows of the RDMA view. Each process has a
 * row that sums up its QPs, with the QPs folded under it. A job of several ranks has one more row,
 * before those of its ranks, that sums up all of them.
 */
#ifndef TABLES_QP_ROWS_H
#define TABLES_QP_ROWS_H

#include "tables/rows.h"
#include "widgets/list.h"

/* A sum holds the totals of the QPs of one owner: a job, a process, the kernel, or "unknown". */
struct qp_sum {
	const struct process_row *row; /* the job or process; NULL if it does not use a GPU */
	struct opt_int pid;
	const char *name;   /* the owner's name, if @row is NULL */
	const char *device; /* NULL if its QPs are on several devices */
	int count, states[QP_STATES];
	int compared; /* the QPs that were in both of the last two readings */
	int moved;    /* those of them that sent or received in between */
};

struct qp_row {
	const struct qp_sum *sum;
	const struct qp *qp; /* NULL in the row of the sum itself */
};

struct qp_rows {
	struct qp_sum *sums;
	struct qp_row *items;
	size_t sum_count, count;
};

/*
 * Refills @qp_rows, which is zeroed or was used before, and puts its rows in @list. Jobs that have
 * a failed QP or keep other nodes waiting come first.
 */
void qp_rows_build(struct qp_rows *qp_rows, const struct rows *rows, struct list *list);
void qp_rows_release(struct qp_rows *qp_rows);

/*
 * Returns whether other nodes probably wait for @row: it has connected QPs, but its GPU work is
 * stopped.
 */
bool qp_rows_keeps_peers_waiting(const struct process_row *row);

#endif
