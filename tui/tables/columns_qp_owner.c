/*
 * The columns of the RDMA view's list. Each item is a struct qp_row: either one queue pair (QP), or
 * the sum of the QPs of a process or a job. Most columns apply to only one of the two kinds, and
 * take their value from the table of QPs or of processes. tables/columns.h declares what this file
 * exports.
 */
#include "qos/memory.h"
#include "qos/text.h"
#include "tables/columns.h"
#include "tables/format.h"
#include "tables/qp_rows.h"

static void set_blank(struct column_field *field)
{
	field->text[0] = '\0';
	field->known = true;
}

/* Fills @field by running the getter of the column of @table that has that @title. */
static void get_from_table(const struct column_table *table, const char *title, const void *item,
			   struct column_field *field)
{
	for_each(column, table->columns, table->count)
		if (text_equal(column->title, title))
			column->get(item, field);
}

static void get_qp_column(const struct qp_row *row, const char *title, struct column_field *field)
{
	if (row->qp)
		get_from_table(&qp_columns, title, row->qp, field);
	else
		set_blank(field);
}

static void get_process_column(const struct qp_row *row, const char *title,
			       struct column_field *field)
{
	if (row->qp)
		set_blank(field);
	else if (row->sum->row)
		get_from_table(&process_columns, title, row->sum->row, field);
	else
		column_set_none(field);
}

static void get_pid(const void *item, struct column_field *field)
{
	const struct qp_row *row = item;

	if (row->qp)
		set_blank(field);
	else if (row->sum->row && row->sum->row->ranks > 1)
		column_set(field, (double)row->sum->pid.value, "%d ranks", row->sum->row->ranks);
	else if (row->sum->pid.known)
		column_set_int(field, row->sum->pid);
	else
		column_set_none(field);
}

static void get_job(const void *item, struct column_field *field)
{
	const struct qp_row *row = item;

	if (row->qp || (row->sum->row && row->sum->row->process->job))
		get_process_column(row, "JOB", field);
	else
		column_set_text(field,
				row->sum->row ? row->sum->row->process->name : row->sum->name);
}

static void get_work(const void *item, struct column_field *field)
{
	get_process_column(item, "STATE", field);
}

static void get_lqpn(const void *item, struct column_field *field)
{
	get_qp_column(item, "LQPN", field);
}

static void get_rqpn(const void *item, struct column_field *field)
{
	get_qp_column(item, "RQPN", field);
}

static void get_type(const void *item, struct column_field *field)
{
	get_qp_column(item, "TYPE", field);
}

static void get_state(const void *item, struct column_field *field)
{
	const struct qp_row *row = item;

	if (row->qp) {
		get_qp_column(row, "STATE", field);
		return;
	}
	set_blank(field);
	field->order = row->sum->count;
	for_each(state, columns_qp_states_by_urgency, QP_STATES) {
		if (!row->sum->states[*state])
			continue;
		if (!field->text[0])
			field->style = columns_qp_style(*state);
		text_append(field->text, sizeof(field->text), "%s%d %s", field->text[0] ? " " : "",
			    row->sum->states[*state],
			    format_or_unknown(enum_word(&qp_state_names, *state)));
	}
}

static void get_moved(const void *item, struct column_field *field)
{
	const struct qp_row *row = item;

	if (row->qp)
		get_qp_column(row, "MOVED", field);
	else if (row->sum->compared)
		column_set(field, row->sum->moved, "%d/%d", row->sum->moved, row->sum->count);
}

static void get_device(const void *item, struct column_field *field)
{
	const struct qp_row *row = item;

	if (!row->qp)
		column_set_text(field, row->sum->device ? row->sum->device : "several");
	else if (row->qp->device)
		column_set_text(field, format_port_name(row->qp->device, row->qp->port.value).text);
}

static void get_command(const void *item, struct column_field *field)
{
	const struct qp_row *row = item;

	if (row->qp && row->qp->kernel_owner)
		column_set_text(field, row->qp->kernel_owner);
	else if (row->qp || row->sum->row)
		get_process_column(row, "COMMAND", field);
	else
		column_set_text(field, row->sum->name);
}

static const struct column columns[] = {
	{ .title = "PID",
	  .width = 7,
	  .priority = 9,
	  .flags = COLUMN_TREE | COLUMN_SEARCHED,
	  .get = get_pid,
	  .help = "The process that owns the QPs below it, or the sum of a job's ranks" },
	{ .title = "JOB",
	  .width = 12,
	  .priority = 1,
	  .flags = COLUMN_ELASTIC | COLUMN_SEARCHED,
	  .get = get_job,
	  .help = "Its Slurm job, pod, container or unit, or else its name" },
	{ .title = "WORK",
	  .width = 7,
	  .priority = 6,
	  .flags = COLUMN_SEARCHED,
	  .get = get_work,
	  .help = "The state of its work on the GPUs" },
	{ .title = "LQPN",
	  .width = 4,
	  .priority = 8,
	  .flags = COLUMN_RIGHT | COLUMN_SEARCHED,
	  .get = get_lqpn,
	  .help = "The queue pair's number here" },
	{ .title = "RQPN",
	  .width = 4,
	  .priority = 4,
	  .flags = COLUMN_RIGHT | COLUMN_SEARCHED,
	  .get = get_rqpn,
	  .help = "Its number at the other end" },
	{ .title = "TYPE",
	  .width = 4,
	  .priority = 3,
	  .flags = COLUMN_SEARCHED,
	  .get = get_type,
	  .help = "The transport, such as RC" },
	{ .title = "STATE",
	  .width = 11,
	  .priority = 7,
	  .flags = COLUMN_ELASTIC | COLUMN_AMOUNT | COLUMN_SEARCHED,
	  .get = get_state,
	  .help = "RTS is ready to send, even if the peer has died; ERR has failed" },
	{ .title = "MOVED",
	  .width = 5,
	  .priority = 5,
	  .flags = COLUMN_NUMBER,
	  .get = get_moved,
	  .help = "Whether it sent or received between the last two readings; how many did" },
	{ .title = "DEVICE",
	  .width = 6,
	  .priority = 2,
	  .flags = COLUMN_SEARCHED,
	  .get = get_device,
	  .help = "The RDMA device, and its port if not 1" },
	{ .title = "COMMAND",
	  .width = 8,
	  .priority = 0,
	  .flags = COLUMN_ELASTIC | COLUMN_SEARCHED,
	  .get = get_command,
	  .help = "The owner's command line or name" },
};

const struct column_table qp_owner_columns = { .columns = columns, .count = ARRAY_SIZE(columns) };
