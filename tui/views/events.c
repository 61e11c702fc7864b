/*
 * The Events view: every event that the console remembers, newest first, with the whole text of the
 * selected one below. Its state is just the list. views/views.h declares the view, and the table in
 * views/views.c lists it.
 */
#include <stdlib.h>

#include "panels/panels.h"
#include "qos/memory.h"
#include "tables/columns.h"
#include "tables/format.h"

#define DETAIL_ROWS 4

static void *create_events_state(void)
{
	struct list *list = memory_alloc(1, sizeof(*list));

	list->table = &event_columns;
	return list;
}

static void destroy_events_state(void *list)
{
	list_release(list);
	free(list);
}

/* A selection in the top row follows the newest event. Anywhere else, it stays on its own event. */
static void update_events_view(const struct console *console, void *state)
{
	const struct history *history = &console->history;
	struct list *list = state;
	const struct event *event;

	list->has_chosen &= list->cursor > 0;
	list_clear(list);
	for (size_t age = 0; (event = history_event(history, age)); age++)
		list_add(list, event,
			 (struct list_id){ .major = (int64_t)(history->events_added - age),
					   .minor = event->time_ms });
	list_arrange(list);
}

static struct list *get_list(void *list)
{
	return list;
}

static struct height_request measure_list(const struct console *console, int width)
{
	(void)console;
	(void)width;
	return (struct height_request){
		.rows[TIER_LEAST] = 2,
		.rows[TIER_USEFUL] = 6,
	};
}

static void draw_list(struct console *console, struct canvas *canvas, struct rect area)
{
	list_draw(console_list(console), canvas, area, true,
		  "Nothing has happened yet. Processes, queues and GPUs that come and go appear "
		  "here, "
		  "as do holds, stalls, evictions, QP errors and SLO breaches.");
}

static struct height_request measure_detail(const struct console *console, int width)
{
	const struct list_row *row = list_selected(console_list(console));

	if (!row)
		return (struct height_request){ 0 };
	int rows = canvas_wrapped_height(format_or_unknown(((const struct event *)row->item)->text),
					 width - 1);

	return (struct height_request){
		.rows[TIER_USEFUL] = MAX(DETAIL_ROWS, 1 + rows),
	};
}

static void draw_detail(struct console *console, struct canvas *canvas, struct rect area)
{
	const struct event *event = list_selected(console_list(console))->item;
	struct pen pen = pen_at(canvas, area, 0);

	pen_format(&pen, STYLE_TITLE, " %s %s", format_clock(event->time_ms).text,
		   format_or_unknown(event->kind));
	pen_rule(&pen);
	pen_paragraph(canvas, canvas_inset(area, 1, 1), columns_event_style(event->level),
		      format_or_unknown(event->text));
}

static const struct panel list_panel = {
	.measure = measure_list, .draw = draw_list, .priority = 7, .fills = true
};
static const struct panel detail_panel = { .measure = measure_detail,
					   .draw = draw_detail,
					   .priority = 4 };
static const struct panel *const panels[] = { &header_panel, &list_panel, &detail_panel,
					      &key_bar_panel, NULL };

const struct view events_view = {
	.name = "Events",
	.panels = panels,
	.is_on_tab = true,
	.updates_at_each_draw = true,
	.create = create_events_state,
	.destroy = destroy_events_state,
	.update = update_events_view,
	.list = get_list,
};
