/*
 * The columns of the RDMA queue pairs (QPs) of one process, in the Process view. Each item is a
 * struct qp. tables/columns.h declares what this file exports.
 */
#include "qos/memory.h"
#include "tables/columns.h"

const enum qp_state columns_qp_states_by_urgency[QP_STATES] = {
	QP_ERR, QP_SQE, QP_RTS, QP_SQD, QP_RTR, QP_INIT, QP_RESET, QP_UNKNOWN,
};

enum style columns_qp_style(enum qp_state state)
{
	if (state == QP_ERR || state == QP_SQE)
		return STYLE_ERROR;
	return state == QP_RTS ? STYLE_PLAIN : STYLE_WARNING;
}

static const struct qp *as_qp(const void *item)
{
	return item;
}

static void get_device(const void *item, struct column_field *field)
{
	column_set_text(field, as_qp(item)->device);
}

static void get_port(const void *item, struct column_field *field)
{
	column_set_int(field, as_qp(item)->port);
}

static void get_rqpn(const void *item, struct column_field *field)
{
	column_set_int(field, as_qp(item)->rqpn);
}

static void get_type(const void *item, struct column_field *field)
{
	column_set_text(field, as_qp(item)->type);
}

static void get_lqpn(const void *item, struct column_field *field)
{
	column_set_int(field, known_int(as_qp(item)->lqpn));
}

static void get_state(const void *item, struct column_field *field)
{
	column_set_text(field, enum_word(&qp_state_names, as_qp(item)->state));
	field->style = columns_qp_style(as_qp(item)->state);
}

static void get_moved(const void *item, struct column_field *field)
{
	column_set_bool(field, as_qp(item)->moved);
}

static const struct column columns[] = {
	{ .title = "LQPN",
	  .width = 6,
	  .priority = 5,
	  .flags = COLUMN_RIGHT | COLUMN_SEARCHED,
	  .get = get_lqpn,
	  .help = "The queue pair's number here" },
	{ .title = "RQPN",
	  .width = 6,
	  .priority = 1,
	  .flags = COLUMN_RIGHT | COLUMN_SEARCHED,
	  .get = get_rqpn,
	  .help = "Its number at the other end" },
	{ .title = "DEVICE",
	  .width = 10,
	  .priority = 3,
	  .flags = COLUMN_SEARCHED,
	  .get = get_device,
	  .help = "The RDMA device" },
	{ .title = "PORT",
	  .width = 4,
	  .priority = 0,
	  .flags = COLUMN_RIGHT,
	  .get = get_port,
	  .help = "The port of that device" },
	{ .title = "TYPE",
	  .width = 4,
	  .priority = 2,
	  .flags = COLUMN_SEARCHED,
	  .get = get_type,
	  .help = "The transport, such as RC" },
	{ .title = "STATE",
	  .width = 5,
	  .priority = 4,
	  .flags = COLUMN_SEARCHED,
	  .get = get_state,
	  .help = "RTS is ready to send; ERR has failed" },
	{ .title = "MOVED",
	  .width = 5,
	  .priority = 2,
	  .flags = 0,
	  .get = get_moved,
	  .help = "Whether it sent or received between the last two readings" },
};

const struct column_table qp_columns = { .columns = columns, .count = ARRAY_SIZE(columns) };
