/* A snapshot's processes as the screen lists them: the ranks of a job are summed in one row. */
#ifndef TABLES_ROWS_H
#define TABLES_ROWS_H

#include "qos/limits.h"
#include "tables/gpu_rows.h"

struct process_row {
	const struct rows *rows;
	const struct process *process; /* of a job: its first rank */
	const struct process_row *job; /* that it is a rank of; else itself */
	int ranks;		       /* above 1 for a job, whose ranks' rows follow it */

	enum role role; /* online if any rank is, and offline if all are */
	enum process_state state;
	struct opt_int state_ms;
	bool gpus[LIMIT_GPUS]; /* by index */
	struct opt_int compute_queues, sdma_queues, backlog_packets, vram_bytes;
	struct opt_real packets_per_s;
	int qps[QP_STATES];

	int held_ranks;
	bool held_by_us;
	const struct hold *others_hold; /* one in which someone else has a claim */
	struct opt_int left_ms;		/* of the hold that ends first, at the snapshot */
};

struct rows {
	const struct snapshot *snapshot;
	int64_t age_ms; /* of the snapshot; its owner keeps this up to date */
	bool knows_qps;
	struct process_row *items;
	size_t count;
	struct gpu_row *gpus;
	size_t gpu_count;
};

/* Refills zeroed or used rows. They borrow @snapshot. */
void rows_build(struct rows *rows, const struct snapshot *snapshot);
void rows_release(struct rows *rows);

/* That of the one process, or NULL if it has gone. */
const struct process_row *rows_find(const struct rows *rows, struct process_id id);
/* The time that its hold has left by now. */
struct opt_int rows_left_ms(const struct process_row *row);
/* Of this console's holds, the one that ends first; NULL if none has a deadline. */
const struct process_row *rows_next_to_expire(const struct rows *rows);
/* How much a state needs the operator's eye. A job shows the most urgent of its ranks'. */
int rows_urgency(enum process_state state);
int rows_connected_qps(const struct process_row *row);
/* Processes, not rows. */
int rows_held_count(const struct rows *rows);

const struct governor_status *rows_active_governor(const struct snapshot *snapshot);

#endif
