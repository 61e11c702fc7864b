/*
 * Arranges a snapshot's processes into the rows that are shown. A job of several ranks (processes
 * with one launcher) has a row with their totals, which is followed by a row for each rank. Any
 * other process has a single row. The keys that suspend and resume act on these rows.
 */
#ifndef TABLES_ROWS_H
#define TABLES_ROWS_H

#include "qos/limits.h"
#include "tables/gpu_rows.h"

struct process_row {
	const struct rows *rows;       /* the set that this row is in */
	const struct process *process; /* in a job's row, its first rank */
	const struct process_row *job; /* in a rank's row, its job's row; else this row */
	int ranks;		       /* above 1 only in a job's row */

	enum role role;		  /* a job is online if any rank is, and offline if all are */
	enum process_state state; /* a job has the most urgent state of its ranks */
	struct opt_int state_ms;  /* how long it has been in that state */
	bool gpus[LIMIT_GPUS];	  /* whether it has queues on the GPU of each index */
	struct opt_int compute_queues, sdma_queues, backlog_packets, vram_bytes;
	struct opt_real packets_per_s;
	struct opt_real demand_percent, share_percent; /* a job has those of its busiest rank */
	int qps[QP_STATES]; /* how many RDMA queue pairs it has in each state */

	int held_ranks;
	bool held_by_us;		/* this program has a claim on at least one rank */
	const struct hold *others_hold; /* a hold in which someone else has a claim, or NULL */
	struct opt_int left_ms;		/* until its first hold ends, as of the snapshot */
};

struct rows {
	const struct snapshot *snapshot;
	int64_t age_ms; /* the snapshot's age; the console keeps it up to date */
	bool knows_qps; /* false if the QPs could not be read, so that 0 is not shown */
	struct process_row *items;
	size_t count;
	struct gpu_row *gpus;
	size_t gpu_count;
};

/* Refills @rows, which is zeroed or was used before. The rows point into @snapshot. */
void rows_build(struct rows *rows, const struct snapshot *snapshot);
void rows_release(struct rows *rows);

/* Returns the row of that one process, never of its job, or NULL if the process has gone. */
const struct process_row *rows_find(const struct rows *rows, struct process_id id);
/* Returns the time that the row's hold has left now, allowing for the snapshot's age. */
struct opt_int rows_left_ms(const struct process_row *row);
/* Returns the row of this console's hold that ends first, or NULL if none has a deadline. */
const struct process_row *rows_next_to_expire(const struct rows *rows);
/* Ranks the states: the higher the number, the more the state needs the operator's attention. */
int rows_urgency(enum process_state state);
/* Counts the row's QPs that are connected to a peer. */
int rows_connected_qps(const struct process_row *row);
/* Counts the processes that are held. Each rank of a job counts as one. */
int rows_held_count(const struct rows *rows);

/* Returns whether this user can know the governor, the holds and other programs' roles. */
bool rows_knows_governor(const struct snapshot *snapshot);
/* Returns the governor's status if it is on, in this process or another, and else NULL. */
const struct governor_status *rows_active_governor(const struct snapshot *snapshot);

#endif
