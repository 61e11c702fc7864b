/* A snapshot's GPUs as the screen lists them: a partitioned card is a row, and its parts follow. */
#ifndef TABLES_GPU_ROWS_H
#define TABLES_GPU_ROWS_H

#include "qos/snapshot.h"

struct gpu_row {
	struct gpu gpu; /* of a card: its first partition, with the amounts of all */
	int last_index;
	int partitions; /* the rows that follow; 0 unless it is a partitioned card */
	bool is_partition;
};

/* Release the rows with free(). They borrow @snapshot. */
struct gpu_row *gpu_rows_build(const struct snapshot *snapshot, size_t *count);

/* The rows of the GPUs that @row stands for: its partitions, or itself. */
static inline const struct gpu_row *gpu_rows_members(const struct gpu_row *row, size_t *count)
{
	*count = row->partitions ? (size_t)row->partitions : 1;
	return row->partitions ? row + 1 : row;
}

#endif
