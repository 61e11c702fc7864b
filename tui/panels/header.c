/*
 * The top of every view: the program, the node and the time, with alerts such as a hold that
 * is about to end, a filter, or data that has stopped coming. The names of the views are below
 * that. panels/panels.h declares the panel, and the views in views/ list it.
 */
#include "keys/replay_keys.h"
#include "panels/panels.h"
#include "tables/columns.h"
#include "tables/format.h"

static struct height_request measure_header_panel(const struct console *console, int width)
{
	(void)console;
	(void)width;
	return (struct height_request){ .rows[TIER_LEAST] = 1, .rows[TIER_USEFUL] = 2 };
}

static void draw_alerts(const struct console *console, struct pen *pen)
{
	const struct process_row *next = rows_next_to_expire(&console->rows);
	const struct list *list = console_list(console);
	int held = rows_held_count(&console->rows);

	if (console_snapshot_is_overdue(console))
		pen_try_right(pen, STYLE_ERROR, "  no new data for %s",
			      units_stopwatch(console->rows.age_ms).text);
	if (next && rows_left_ms(next).value <= COLUMNS_EXPIRY_WARNING_MS)
		pen_try_right(pen, STYLE_WARNING, "  %d resumes in %s (e extends)",
			      next->process->id.pid,
			      format_countdown(rows_left_ms(next).value).text);
	else if (held)
		pen_try_right(pen, STYLE_HELD, "  %d held", held);
	if (list && list->filter[0] &&
	    !pen_try_right(pen, STYLE_WARNING, "  filter: %s", list->filter))
		pen_try_right(pen, STYLE_WARNING, "  filtered");
	if (!console_can_act(console) && !console->backend.player)
		pen_try_right(pen, STYLE_WARNING, "  read-only");
}

/*
 * The header's items are written in the order of their importance, so a narrow screen loses the
 * least important items.
 */
static void draw_header_panel(struct console *console, struct canvas *canvas, struct rect area)
{
	const struct snapshot *snapshot = console->snapshot;
	bool is_simulated = console->settings->demo || (snapshot && snapshot->simulated);
	struct pen pen = pen_at(canvas, area, 0);
	char position[64];

	if (!is_simulated || area.width >= (int)sizeof(" gputop-qos  SIMULATED "))
		pen_text(&pen, STYLE_TITLE, " gputop-qos ");
	if (is_simulated)
		pen_text(&pen, STYLE_BADGE, pen.x ? " SIMULATED " : "SIMULATED");
	if (!snapshot) {
		pen_text(&pen, STYLE_FAINT, " reading the node...");
		return;
	}
	if (area.height > 1)
		view_bar_draw(console, canvas, canvas_inset(area, 0, 1));
	if (console->backend.player)
		pen_text(&pen, STYLE_HELD,
			 replay_format_position(console, position, sizeof(position)));
	pen_try_right(&pen, STYLE_PLAIN, "  %s ",
		      format_clock(snapshot->time_ms + console->rows.age_ms).text);
	draw_alerts(console, &pen);
	const struct governor_status *governor = rows_active_governor(snapshot);

	if (governor)
		pen_try_right(&pen, governor->alarm ? STYLE_ERROR : STYLE_ACCENT, "  governor %s%s",
			      format_or_unknown(governor->policy), governor->alarm ? " !" : "");
	if (console_view_id(console) != VIEW_PROCESSES)
		pen_try(&pen, STYLE_TITLE, " %s ", console_view(console)->name);
	if (console->backend.player)
		pen_try(&pen, STYLE_PLAIN, " %s ", format_date(snapshot->time_ms).text);
	if (snapshot->host)
		pen_try(&pen, STYLE_STRONG, " %s ", snapshot->host);
	if (!governor)
		pen_try_right(&pen, STYLE_FAINT, "  governor %s",
			      rows_knows_governor(snapshot) ? "off" : "?");
	pen_try(&pen, STYLE_PLAIN, " %s", format_node(snapshot).text);
}

const struct panel header_panel = { .measure = measure_header_panel,
				    .draw = draw_header_panel,
				    .priority = 9 };
