/*
 * The main screen's panel that shows what the governor is doing, why, and what that costs, with its
 * alarm and its jobs. It takes no rows while the governor is off. panels/panels.h declares the
 * panel, and views/processes.c lists it.
 */
#include "panels/panels.h"
#include "qos/memory.h"
#include "tables/format.h"

#define INDENT 3
#define MOST_JOB_ROWS 4

static const struct {
	const char *word;
	enum style style;
} states[] = {
	[GOVERNOR_WAITING] = { "waiting", STYLE_WARNING },
	[GOVERNOR_RUNNING] = { "running", STYLE_GOOD },
	[GOVERNOR_HOLDING] = { "holding", STYLE_HELD },
	[GOVERNOR_BACKING_OFF] = { "backing off", STYLE_ERROR },
};

static int count_ungoverned(const struct governor_status *governor)
{
	int count = 0;

	for_each(job, governor->jobs, governor->job_count)
		count += !job->governed;
	return count;
}

static struct height_request measure_governor_panel(const struct console *console, int width)
{
	const struct governor_status *governor = rows_active_governor(console->snapshot);

	if (!governor)
		return (struct height_request){ 0 };
	int rows =
		1 + (governor->alarm ? canvas_wrapped_height(governor->alarm, width - INDENT) : 0);
	int ungoverned = count_ungoverned(governor);

	return (struct height_request){
		.rows[TIER_LEAST] = MIN(rows, 2),
		.rows[TIER_USEFUL] = rows + MIN(ungoverned, 1),
		.rows[TIER_WHOLE] = rows + MIN(ungoverned, MOST_JOB_ROWS),
		.rows[TIER_ROOMY] = rows + (int)MIN(governor->job_count, MOST_JOB_ROWS),
	};
}

/*
 * The governor's costs are aligned right, so that they stay put when the text of its reason
 * changes. A narrow screen shows fewer of the costs: the rate of toggles is the first to be left
 * out.
 */
static void draw_costs(const struct governor_status *governor, struct pen *pen)
{
	const int reason_cells = 40, toggle_cells = 26;

	if (governor->kept_percent.known)
		pen_try_right(pen, STYLE_STRONG, "  kept %.0f%% ", governor->kept_percent.value);
	if (pen_room(pen) >= reason_cells + toggle_cells && governor->toggles_per_s.known &&
	    governor->toggle_ms.known)
		pen_try_right(pen, STYLE_PLAIN, "  %s toggles/s of %s",
			      units_count(governor->toggles_per_s.value).text,
			      format_latency(governor->toggle_ms).text);
	else if (governor->toggle_ms.known)
		pen_try_right(pen, STYLE_PLAIN, "  toggle %s",
			      format_latency(governor->toggle_ms).text);
}

static void draw_state(const struct governor_status *governor, struct pen *pen)
{
	pen_text(pen, STYLE_TITLE, " Governor ");
	if (governor->dry_run)
		pen_text(pen, STYLE_WARNING, "dry run ");
	if (governor->acting)
		pen_format(pen, STYLE_PLAIN, "%s ", governor->acting);
	if (governor->state != GOVERNOR_WAITING)
		draw_costs(governor, pen);
	pen_text(pen, states[governor->state].style, states[governor->state].word);
	if (governor->reason)
		pen_format(pen, STYLE_PLAIN, ": %s", governor->reason);
}

static void draw_governor_panel(struct console *console, struct canvas *canvas, struct rect area)
{
	const struct governor_status *governor = rows_active_governor(console->snapshot);
	struct pen pen = pen_at(canvas, area, 0);
	int row = 1;

	draw_state(governor, &pen);
	if (governor->alarm && row < area.height) {
		pen = pen_at(canvas, area, row);
		pen_text(&pen, STYLE_ERROR, " !");
		row += pen_paragraph(canvas, canvas_inset(area, INDENT, row), STYLE_ERROR,
				     governor->alarm);
	}
	/*
	 * The jobs that are not governed come first, because a user expects the governor to hold
	 * every offline job, and needs to see which ones it will not hold.
	 */
	for (int governed = 0; governed <= 1; governed++) {
		for_each(job, governor->jobs, governor->job_count) {
			if (job->governed != governed || row >= area.height)
				continue;
			pen = pen_at(canvas, canvas_inset(area, INDENT, 0), row++);
			pen_text(&pen, governed ? STYLE_FAINT : STYLE_WARNING,
				 format_governed_job(job).text);
		}
	}
}

const struct panel governor_panel = { .measure = measure_governor_panel,
				      .draw = draw_governor_panel,
				      .priority = 6 };
