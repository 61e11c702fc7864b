/* A snapshot's QPs as the RDMA view lists them: under their process, after their job's sum. */
#ifndef TABLES_QP_ROWS_H
#define TABLES_QP_ROWS_H

#include "tables/rows.h"
#include "widgets/list.h"

struct qp_sum {
	const struct process_row *row; /* a job or a process; NULL if it is not on the GPUs */
	struct opt_int pid;
	const char *name;
	const char *device; /* NULL if there are several */
	int count, states[QP_STATES];
	int compared, moved; /* between the last two dumps */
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

/* Refills zeroed or used rows, and @list with them. Jobs in trouble come first. */
void qp_rows_build(struct qp_rows *qp_rows, const struct rows *rows, struct list *list);
void qp_rows_release(struct qp_rows *qp_rows);

/* Whether other nodes wait for it: it has connected QPs, and its GPU work does not advance. */
bool qp_rows_keeps_peers_waiting(const struct process_row *row);

#endif
