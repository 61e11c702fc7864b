/*
 * The panel of the latest events, with the newest at the bottom. It leaves out routine events,
 * which only the Events view lists, and verdicts, which have a panel of their own.
 * panels/panels.h declares both forms of the panel, and the views
 * in views/ list them.
 */
#include "panels/panels.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "tables/columns.h"
#include "tables/format.h"

#define TIME_CELLS 10
#define LONGEST_EVENT_ROWS 4
#define ROOMY_ROWS 8
/* For this long after a warning or error, its whole text has priority over the latency chart. */
#define URGENT_MS 30000

static int count_event_rows(const struct event *event, int width)
{
	return MAX(MIN(canvas_wrapped_height(event->text, width - TIME_CELLS), LONGEST_EVENT_ROWS),
		   1);
}

/*
 * Returns the newest event from *@age back that is not routine, or NULL, and moves *@age past it.
 */
static const struct event *find_next_event(const struct console *console, size_t *age)
{
	const struct event *event;

	do
		event = history_event(&console->history, (*age)++);
	while (event && (event_is_routine(event) || text_equal(event->kind, EVENT_VERDICT)));
	return event;
}

static const struct event *find_newest_event(const struct console *console)
{
	return find_next_event(console, &(size_t){ 0 });
}

/*
 * Returns the rows that are needed to show a recent warning or error, or 1 if there is none. Events
 * that followed it within a second are counted too, so that they do not push it off the screen.
 */
static int count_urgent_rows(const struct console *console, int width)
{
	const struct event *newest = find_newest_event(console), *event;
	int rows = 0;

	for (size_t age = 0; (event = find_next_event(console, &age));) {
		if (rows >= LONGEST_EVENT_ROWS || newest->time_ms - event->time_ms > MS_PER_S ||
		    console->snapshot->time_ms - event->time_ms > URGENT_MS)
			break;
		rows += count_event_rows(event, width);
		/* The latency panel shows a missed SLO, and needs the rows most at that time. */
		if (event->level != EVENT_INFO && !text_equal(event->kind, "slo-breach"))
			return rows;
	}
	return 1;
}

static struct height_request measure_events_panel(const struct console *console, int width)
{
	return (struct height_request){
		.rows[TIER_LEAST] = 1,
		.rows[TIER_USEFUL] = count_urgent_rows(console, width),
		.rows[TIER_WHOLE] = 2,
		.rows[TIER_ROOMY] = ROOMY_ROWS,
	};
}

static struct height_request measure_last_event_panel(const struct console *console, int width)
{
	const struct event *newest = find_newest_event(console);

	if (!newest || console->snapshot->time_ms - newest->time_ms > URGENT_MS)
		return (struct height_request){ 0 };
	return (struct height_request){
		.rows[TIER_LEAST] = 1,
		.rows[TIER_USEFUL] = count_urgent_rows(console, width),
	};
}

static void draw_events(const struct console *console, struct canvas *canvas, struct rect area)
{
	const struct event *newest = find_newest_event(console), *event;
	int used = 0;

	for (size_t age = 0; used < area.height && (event = find_next_event(console, &age));)
		used += count_event_rows(event, area.width);
	area.height = MIN(area.height, used);
	for (size_t age = 0; area.height && (event = find_next_event(console, &age));) {
		int rows = MIN(count_event_rows(event, area.width), area.height);
		struct rect place = canvas_inset(area, 0, area.height - rows);
		struct pen pen = pen_at(canvas, place, 0);
		enum style style = columns_event_style(event->level);

		pen_format(&pen, STYLE_FAINT, " %s", format_clock(event->time_ms).text);
		pen_paragraph(canvas, canvas_inset(place, TIME_CELLS, 0),
			      style == STYLE_PLAIN && event == newest ? STYLE_STRONG : style,
			      event->text);
		area.height -= rows;
	}
}

static void draw_events_panel(struct console *console, struct canvas *canvas, struct rect area)
{
	struct pen pen = pen_at(canvas, area, 0);

	if (area.height > LONGEST_EVENT_ROWS + 1 || !find_newest_event(console)) {
		pen_text(&pen, STYLE_TITLE, " Events");
		if (!find_newest_event(console))
			pen_text(&pen, STYLE_FAINT, "   none yet");
		if (area.height > LONGEST_EVENT_ROWS + 1)
			pen_rule(&pen);
		area = canvas_inset(area, 0, 1);
	}
	draw_events(console, canvas, area);
}

const struct panel events_panel = { .measure = measure_events_panel,
				    .draw = draw_events_panel,
				    .priority = 6 };
const struct panel last_event_panel = { .measure = measure_last_event_panel,
					.draw = draw_events_panel,
					.priority = 6 };
