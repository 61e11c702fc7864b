/*
 * Arranges a snapshot's GPUs into the rows that are shown. The driver reports each partition of a
 * card as a GPU of its own. Here a partitioned card gets one row with the totals, and the rows of
 * its partitions follow it.
 */
#ifndef TABLES_GPU_ROWS_H
#define TABLES_GPU_ROWS_H

#include "qos/snapshot.h"

struct gpu_row {
	/* For a partitioned card, this is its first partition with the totals of all of them. */
	struct gpu gpu;
	int last_index; /* the GPU index of the card's last partition */
	int partitions; /* how many partition rows follow; 0 unless it is a partitioned card */
	bool is_partition;
};

/* Returns *@count rows, which point into @snapshot. The caller releases them with free(). */
struct gpu_row *gpu_rows_build(const struct snapshot *snapshot, size_t *count);

/* Returns the *@count rows of the GPUs that @row covers: its partitions, or @row itself. */
static inline const struct gpu_row *gpu_rows_members(const struct gpu_row *row, size_t *count)
{
	*count = row->partitions ? (size_t)row->partitions : 1;
	return row->partitions ? row + 1 : row;
}

#endif
