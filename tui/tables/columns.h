/* The tables of columns. Each names the type of its items. */
#ifndef TABLES_COLUMNS_H
#define TABLES_COLUMNS_H

#include "qos/snapshot.h"
#include "widgets/column.h"

/* From here on, a hold is shown as about to end. */
#define COLUMNS_EXPIRY_WARNING_MS 10000

struct counter_row {
	const struct rdma_port *port;
	const struct rdma_counter *counter; /* NULL in the port's own row */
};

extern const struct column_table process_columns; /* struct process_row */
/* struct gpu_row. The first is the start of the second. */
extern const struct column_table gpu_columns, hardware_columns;
/* struct queue_row. The second also names the process. */
extern const struct column_table queue_columns, all_queue_columns;
extern const struct column_table gpu_user_columns; /* struct gpu_user */
extern const struct column_table event_columns;	   /* struct event */
extern const struct column_table mqd_columns;	   /* struct mqd */
extern const struct column_table qp_columns;	   /* struct qp */
extern const struct column_table qp_owner_columns; /* struct qp_row */
extern const struct column_table port_columns;	   /* struct rdma_port */
extern const struct column_table counter_columns;  /* struct counter_row */

/* Between them they have every column, for the help and the manual. */
extern const struct column_group {
	const char *heading;
	const struct column_table *table;
} column_groups[];
extern const size_t column_group_count;

/* "0-3,6", from a flag for each index. With none set, the field stays unknown. */
void columns_set_gpus(struct column_field *field, const bool *gpus);

/* Those that most need the operator's eye come first. */
extern const enum qp_state columns_qp_states_by_urgency[QP_STATES];

/* Getters that other tables borrow. */
void columns_mqd_cu_mask(const void *item, struct column_field *field);
void columns_mqd_grid(const void *item, struct column_field *field);
void columns_process_state(const void *item, struct column_field *field);

enum style columns_role_style(enum role role);
enum style columns_event_style(enum event_level level);
enum style columns_qp_style(enum qp_state state);
enum style columns_severity_style(enum counter_severity severity);
/* NULL if none has a severity. */
const struct rdma_counter *columns_worst_counter(const struct rdma_port *port);
const char *columns_counter_meaning(enum counter_kind kind);

const struct slo_status *columns_worst_slo(const struct latency_series *series);

#endif
