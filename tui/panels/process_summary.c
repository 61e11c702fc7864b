/* Who the inspected process is, and what holds it. */
#include "panels/panels.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "tables/columns.h"
#include "tables/format.h"

#define LONGEST_COMMAND_ROWS 6

static struct strbuf describe(const struct process_row *row)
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
		return (struct height_request){ { 1 } };
	int facts = canvas_wrapped_height(describe(row).text, width - 1) + row->held_ranks;
	int command = canvas_wrapped_height(format_command(row->process), width - 1);

	return (struct height_request){ { 1, facts + 1, 0,
					  facts + MIN(command, LONGEST_COMMAND_ROWS) } };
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
				 row->held_ranks ? STYLE_HELD : STYLE_PLAIN, describe(row).text);
	const struct hold *hold = row->process->hold;

	if (hold) {
		pen = pen_at(canvas, area, used++);
		pen_format(&pen, STYLE_HELD, " held by %s (%s)", format_or_unknown(hold->by),
			   format_or_unknown(hold->kind));
	}
	pen_paragraph(canvas, canvas_inset(area, 1, used), STYLE_STRONG,
		      format_command(row->process));
}

const struct panel process_summary_panel = { measure_process_summary_panel,
					     draw_process_summary_panel, .priority = 5 };
