/*
 * The panel that says whether each hold is helping, and for a minute afterwards whether it did. It
 * takes no room while there is none. panels/panels.h declares it, and the views in views/ list it.
 */
#include "panels/panels.h"
#include "qos/limits.h"
#include "qos/memory.h"

#define ROOMY_ROWS 4

/* Without any latency source, the latency panel says already why nothing can be compared. */
static bool is_shown(const struct snapshot *snapshot, const struct verdict *verdict)
{
	if (verdict->outcome == VERDICT_NO_SERVICE && (verdict->ended || !snapshot->latency_count))
		return false;
	for (const struct verdict *later = verdict + 1;
	     later < snapshot->verdicts + MIN(snapshot->verdict_count, 2 * LIMIT_VERDICTS); later++)
		if (later->pid == verdict->pid)
			return false;
	return verdict->text != NULL;
}

static struct height_request measure_verdicts_panel(const struct console *console, int width)
{
	const struct snapshot *snapshot = console->snapshot;
	int count = 0;

	(void)width;
	for_each(verdict, snapshot->verdicts, snapshot->verdict_count)
		count += is_shown(snapshot, verdict);
	return (struct height_request){ .rows[TIER_LEAST] = MIN(count, 1),
					.rows[TIER_WHOLE] = MIN(count, 2),
					.rows[TIER_ROOMY] = MIN(count, ROOMY_ROWS) };
}

static void draw_verdict(const struct verdict *verdict, struct pen pen)
{
	enum style style = verdict->outcome == VERDICT_HELPED ? STYLE_GOOD : STYLE_STRONG;

	pen_text(&pen, STYLE_TITLE, verdict->ended ? " Verdict  " : " So far   ");
	pen_field(&pen, verdict->outcome == VERDICT_TOO_FEW ? STYLE_PLAIN : style, verdict->text,
		  MIN(canvas_text_width(verdict->text), pen_room(&pen)), false);
}

/* Holds that last come first, and then those that have ended; the newest first in each group. */
static void draw_verdicts_panel(struct console *console, struct canvas *canvas, struct rect area)
{
	const struct snapshot *snapshot = console->snapshot;
	int row = 0;

	for (int ended = 0; ended <= 1; ended++) {
		for (size_t i = snapshot->verdict_count; row < area.height && i-- > 0;) {
			const struct verdict *verdict = &snapshot->verdicts[i];

			if (verdict->ended == ended && is_shown(snapshot, verdict))
				draw_verdict(verdict, pen_at(canvas, area, row++));
		}
	}
}

const struct panel verdicts_panel = { .measure = measure_verdicts_panel,
				      .draw = draw_verdicts_panel,
				      .priority = 5 };
