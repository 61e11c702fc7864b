/* The latest events, the newest at the bottom. */
#include "console/words.h"
#include "panels/panels.h"
#include "qos/memory.h"

#define TIME_CELLS 10
#define LONGEST_EVENT_ROWS 4
#define ROOMY_ROWS 8
/* A problem gets the rows for its whole text, before the chart does, for this long. */
#define URGENT_MS 30000

static int rows_of(const struct event *event, int width)
{
	return MAX(MIN(canvas_wrapped_height(event->text, width - TIME_CELLS), LONGEST_EVENT_ROWS),
		   1);
}

/* A failure is not pushed out by the lesser news that comes with it. */
static int urgent_rows(const struct console *console, int width)
{
	const struct event *newest = history_event(&console->history, 0), *event;
	int rows = 0;

	for (size_t age = 0; (event = history_event(&console->history, age)); age++) {
		if (rows >= LONGEST_EVENT_ROWS || newest->time_ms - event->time_ms > MS_PER_S ||
		    console->snapshot->time_ms - event->time_ms > URGENT_MS)
			break;
		rows += rows_of(event, width);
		if (event->level != EVENT_INFO)
			return rows;
	}
	return 1;
}

static struct layout_wish wish(const struct console *console, int width)
{
	return (struct layout_wish){ { 1, urgent_rows(console, width), 2, ROOMY_ROWS } };
}

static enum style style_of(const struct event *event, size_t age)
{
	if (event->level == EVENT_INFO)
		return age ? STYLE_PLAIN : STYLE_STRONG;
	return event->level == EVENT_ERROR ? STYLE_ERROR : STYLE_WARNING;
}

static void draw(struct console *console, struct canvas *canvas, struct rect area)
{
	struct pen pen = pen_at(canvas, area, 0);
	const struct event *event;

	if (area.height > LONGEST_EVENT_ROWS + 1 || !history_event(&console->history, 0)) {
		pen_text(&pen, STYLE_TITLE, " Events");
		if (!history_event(&console->history, 0))
			pen_text(&pen, STYLE_FAINT, "   none yet");
		if (area.height > LONGEST_EVENT_ROWS + 1)
			pen_rule(&pen);
		area = canvas_inset(area, 0, 1);
	}
	int used = 0;

	for (size_t age = 0; used < area.height && (event = history_event(&console->history, age));
	     age++)
		used += rows_of(event, area.width);
	area.height = MIN(area.height, used);
	for (size_t age = 0; area.height && (event = history_event(&console->history, age));
	     age++) {
		int rows = MIN(rows_of(event, area.width), area.height);
		struct rect place = canvas_inset(area, 0, area.height - rows);

		pen = pen_at(canvas, place, 0);
		pen_format(&pen, STYLE_FAINT, " %s", words_clock(event->time_ms).text);
		pen_paragraph(canvas, canvas_inset(place, TIME_CELLS, 0), style_of(event, age),
			      event->text);
		area.height -= rows;
	}
}

const struct panel events_panel = { wish, draw, .priority = 6 };
