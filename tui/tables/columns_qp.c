/*
 * The columns of the RDMA queue pairs (QPs) of one process, in the Process view. Each item is a
 * struct qp.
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
	{ "LQPN", 6, 5, COLUMN_RIGHT | COLUMN_SEARCHED, get_lqpn, "The queue pair's number here" },
	{ "RQPN", 6, 1, COLUMN_RIGHT | COLUMN_SEARCHED, get_rqpn, "Its number at the other end" },
	{ "DEVICE", 10, 3, COLUMN_SEARCHED, get_device, "The RDMA device" },
	{ "PORT", 4, 0, COLUMN_RIGHT, get_port, "The port of that device" },
	{ "TYPE", 4, 2, COLUMN_SEARCHED, get_type, "The transport, such as RC" },
	{ "STATE", 5, 4, COLUMN_SEARCHED, get_state, "RTS is ready to send; ERR has failed" },
	{ "MOVED", 5, 2, 0, get_moved,
	  "Whether it sent or received between the last two readings" },
};

const struct column_table qp_columns = { columns, ARRAY_SIZE(columns) };
