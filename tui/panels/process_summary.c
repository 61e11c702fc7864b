/*
 * The top panel of the Process view: the process's user, role, job and state, who holds it, and its
 * command line. panels/panels.h declares the panel, and views/process.c lists it.
 */
#include "panels/panels.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "tables/columns.h"
#include "tables/format.h"

#define LONGEST_COMMAND_ROWS 6

/* Joins the process list's searchable columns, except the command, into "TITLE value" pairs. */
static struct strbuf format_identity(const struct process_row *row)
{
	struct strbuf line = { 0 };
	struct column_field field;

	for_each(column, process_columns.columns, process_columns.count) {
		column_get(column, row, &field);
		if (column->flags & COLUMN_SEARCHED && !(column->flags & COLUMN_TREE))
			strbuf_append(&line, "%s %s  ", column->title, field.text);
	}
	return line;
}

static struct height_request measure_process_summary_panel(const struct console *console, int width)
{
	const struct process_row *row = console_target(console);

	if (!row)
		return (struct height_request){ .rows[TIER_LEAST] = 1 };
	int identity_rows =
		canvas_wrapped_height(format_identity(row).text, width - 1) + row->held_ranks;
	int command = canvas_wrapped_height(format_command(row->process), width - 1);

	return (struct height_request){
		.rows[TIER_LEAST] = 1,
		.rows[TIER_USEFUL] = identity_rows + 1,
		.rows[TIER_ROOMY] = identity_rows + MIN(command, LONGEST_COMMAND_ROWS),
	};
}

static void draw_process_summary_panel(struct console *console, struct canvas *canvas,
				       struct rect area)
{
	const struct process_row *row = console_target(console);
	struct pen pen = pen_at(canvas, area, 0);

	if (!row) {
		pen_format(&pen, STYLE_WARNING, " Process %d has left the GPUs.",
			   console->inspected.pid);
		return;
	}
	int used = pen_paragraph(canvas, canvas_inset(area, 1, 0),
				 row->held_ranks ? STYLE_HELD : STYLE_PLAIN,
				 format_identity(row).text);
	const struct hold *hold = row->process->hold;

	if (hold) {
		pen = pen_at(canvas, area, used++);
		pen_format(&pen, STYLE_HELD, " held by %s (%s)", format_or_unknown(hold->by),
			   format_or_unknown(hold->kind));
	}
	pen_paragraph(canvas, canvas_inset(area, 1, used), STYLE_STRONG,
		      format_command(row->process));
}

const struct panel process_summary_panel = { .measure = measure_process_summary_panel,
					     .draw = draw_process_summary_panel,
					     .priority = 5 };
