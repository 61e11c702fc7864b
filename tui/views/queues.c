/*
 * The Queues view: every GPU queue on the node. A panel below the list shows the selected queue's
 * values for the columns that did not fit. views/views.h declares the view, and the table in
 * views/views.c lists it.
 */
#include <stdlib.h>

#include "panels/panels.h"
#include "qos/memory.h"
#include "tables/columns.h"
#include "tables/format.h"
#include "tables/queue_rows.h"
#include "widgets/field_grid.h"

/* The lower panel has a fixed height, so that the list does not jump as the selection moves. */
#define DETAIL_ROWS 4
#define WIDE_DETAIL_ROWS 2
#define WIDE_CELLS 130

static void *create_queues_state(void)
{
	struct queue_rows *rows = memory_alloc(1, sizeof(*rows));

	rows->list.table = &all_queue_columns;
	return rows;
}

static void destroy_queues_state(void *rows)
{
	queue_rows_release(rows);
	free(rows);
}

static void update_queues_view(const struct console *console, void *rows)
{
	queue_rows_fill(rows, console_queue_context(console), console->snapshot->processes,
			console->snapshot->process_count);
}

static struct list *get_list(void *rows)
{
	return &((struct queue_rows *)rows)->list;
}

static const struct process_row *get_target_process(const struct console *console, void *rows)
{
	const struct queue_row *row = queue_rows_selected(rows);

	return row ? rows_find(&console->rows, row->process->id) : NULL;
}

static void open_selected_row(struct console *console, void *rows)
{
	console_inspect_queue(console, queue_rows_selected(rows));
}

static const char *get_enter_label(void *rows)
{
	return queue_rows_selected(rows) ? "MQD" : NULL;
}

static struct height_request measure_list(const struct console *console, int width)
{
	(void)console;
	(void)width;
	return (struct height_request){
		.rows[TIER_LEAST] = 2,
		.rows[TIER_USEFUL] = 9,
	};
}

static void draw_list(struct console *console, struct canvas *canvas, struct rect area)
{
	list_draw(console_list(console), canvas, area, true,
		  format_empty_list(console->snapshot, "No queues were found."));
}

static struct height_request measure_detail(const struct console *console, int width)
{
	(void)console;
	return (struct height_request){
		.rows[TIER_USEFUL] = width < WIDE_CELLS ? DETAIL_ROWS : WIDE_DETAIL_ROWS,
	};
}

static void draw_detail(struct console *console, struct canvas *canvas, struct rect area)
{
	const struct queue_row *row = queue_rows_selected(console_view_state(console));
	struct pen pen = pen_at(canvas, area, 0);
	struct column_field state = { .text = "" };

	if (!row)
		return;
	struct field_grid grid = { .table = &all_queue_columns,
				   .item = row,
				   .widths = console_list(console)->widths };

	pen_format(&pen, STYLE_TITLE, " %s", format_queue(row->process, row->queue).text);
	columns_process_state(console_target(console), &state);
	if (state.known)
		pen_try(&pen, state.style, "  %s", state.text);
	pen_rule(&pen);
	field_grid_draw(&grid, canvas, canvas_inset(area, 0, 1));
	if (!row->queue->mqd)
		pen_paragraph(canvas,
			      canvas_inset(area, 1, 1 + field_grid_height(&grid, area.width)),
			      STYLE_WARNING, format_source_reason(console->snapshot, "mqds"));
}

static const struct panel list_panel = {
	.measure = measure_list, .draw = draw_list, .priority = 7, .fills = true
};
static const struct panel detail_panel = { .measure = measure_detail,
					   .draw = draw_detail,
					   .priority = 4 };

static const struct panel *const panels[] = {
	&header_panel, &list_panel, &detail_panel, &last_event_panel, &key_bar_panel, NULL,
};

const struct view queues_view = {
	.name = "Queues",
	.panels = panels,
	.is_on_tab = true,
	.details = DETAIL_MQDS,
	.create = create_queues_state,
	.destroy = destroy_queues_state,
	.update = update_queues_view,
	.list = get_list,
	.target = get_target_process,
	.enter = open_selected_row,
	.enter_label = get_enter_label,
};
