/* The tables of columns. Each names the type of its items. */
#ifndef CONSOLE_COLUMNS_H
#define CONSOLE_COLUMNS_H

#include "qos/snapshot.h"
#include "widgets/column.h"

/* From here on, a hold is shown as about to end. */
#define COLUMNS_EXPIRY_WARNING_MS 10000

struct queue_row {
	const struct queue *queue;
	const struct gpu *gpu; /* NULL if unknown */
};

extern const struct column_table process_columns; /* struct process_row */
extern const struct column_table gpu_columns;	  /* struct gpu */
extern const struct column_table queue_columns;	  /* struct queue_row */
extern const struct column_table mqd_columns;	  /* struct mqd */
extern const struct column_table qp_columns;	  /* struct qp */

enum style columns_qp_style(enum qp_state state);

#endif
