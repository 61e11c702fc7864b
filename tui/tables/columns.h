/*
 * The columns of every table that the console or `snapshot` shows. Each columns_*.c file defines
 * one or two tables, with a getter for each column; widgets/column.h explains a column's members. A
 * getter receives its item as a void pointer, so the comment on each table below names the real
 * type.
 */
#ifndef TABLES_COLUMNS_H
#define TABLES_COLUMNS_H

#include "tables/rows.h"
#include "widgets/column.h"

/* A hold that has this long left, or less, is shown as about to end. */
#define COLUMNS_EXPIRY_WARNING_MS 10000

/* This is a row of the Ports view: an RDMA port, or one of its counters. */
struct counter_row {
	const struct rdma_port *port;
	const struct rdma_counter *counter; /* NULL in the port's own row */
};

/* This is a row of the Latency view's list. */
struct service_row {
	const struct rows *rows;
	const struct service *service;
};

extern const struct column_table process_columns; /* struct process_row */
/* The items are struct gpu_row. gpu_columns is the leading part of hardware_columns. */
extern const struct column_table gpu_columns, hardware_columns;
/*
 * The items are struct queue_row. queue_columns is for one process, and ends in head_columns.
 * all_queue_columns has the process's PID and name instead of those.
 */
extern const struct column_table queue_columns, all_queue_columns, head_columns;
/* The items are struct service_row. The list is sorted by service_slo_column at first. */
extern const struct column_table service_columns;
extern const struct column *const service_slo_column;
extern const struct column_table gpu_user_columns; /* struct gpu_user */
extern const struct column_table event_columns;	   /* struct event */
extern const struct column_table mqd_columns;	   /* struct mqd */
extern const struct column_table qp_columns;	   /* struct qp */
extern const struct column_table qp_owner_columns; /* struct qp_row */
extern const struct column_table port_columns;	   /* struct rdma_port */
extern const struct column_table counter_columns;  /* struct counter_row */

/* These groups cover every column, for the Help view and for the test of the man page. */
extern const struct column_group {
	const char *heading;
	const struct column_table *table;
} column_groups[];
extern const size_t column_group_count;

/*
 * Sets @field to a list such as "0-3,6". @gpus has a flag for each of the LIMIT_GPUS indices. If
 * none is set, the field stays unknown.
 */
void columns_set_gpus(struct column_field *field, const bool *gpus);
void columns_set_service_gpus(struct column_field *field, const struct service *service);

/* This lists every QP state, starting with those that most need attention. */
extern const enum qp_state columns_qp_states_by_urgency[QP_STATES];

/*
 * These getters are shared with other tables. The first two take a struct mqd, and
 * columns_process_*() a struct process_row.
 */
void columns_mqd_cu_mask(const void *item, struct column_field *field);
void columns_mqd_grid(const void *item, struct column_field *field);
void columns_process_state(const void *item, struct column_field *field);
void columns_process_demand(const void *item, struct column_field *field);
void columns_process_share(const void *item, struct column_field *field);
void columns_process_shorten_command(const void *item, struct column_field *field, int cells);

/* These give a value the same style wherever it is shown. */
enum style columns_role_style(enum role role);
enum style columns_event_style(enum event_level level);
enum style columns_qp_style(enum qp_state state);
enum style columns_severity_style(enum counter_severity severity);
/* Returns the port's counter of the highest severity and kind, or NULL if none has a severity. */
const struct rdma_counter *columns_worst_counter(const struct rdma_port *port);
/* Returns a few words on what it means when a counter of that kind rises. */
const char *columns_counter_meaning(enum counter_kind kind);

/*
 * Returns the SLO to show where only one fits: the one missed by most, else an unknown one, else
 * the one nearest its limit. It returns NULL if the series has none.
 */
const struct slo_status *columns_worst_slo(const struct latency_series *series);
/*
 * A hold acts at once, but the window still has the slow requests from before it. This returns
 * whether only those miss @slo, so that a hold that works does not leave it red for a whole window.
 */
bool columns_slo_is_met_while_held(const struct latency_series *series,
				   const struct slo_status *slo);

#endif
