/*
 * The panel that lists the sources of data that are unavailable or stale, each with the cause and
 * the fix. It takes no rows while all is well. If there are too few rows, the last row only names
 * the other sources. panels/panels.h declares the panel, and views/latency.c and views/processes.c
 * list it.
 */
#include "panels/panels.h"
#include "qos/memory.h"
#include "tables/format.h"

#define INDENT 3
#define USEFUL_ROWS 3

/*
 * Returns the number of sources to list, and sets *@rows to the rows that their whole texts need.
 */
static int count_notices(const struct snapshot *snapshot, int width, int *rows)
{
	int count = 0;

	*rows = 0;
	for_each(source, snapshot->sources, snapshot->source_count) {
		if (format_source_has_notice(snapshot, source)) {
			*rows += canvas_wrapped_height(format_source(source).text, width - INDENT);
			count++;
		}
	}
	return count;
}

static struct height_request measure_sources_panel(const struct console *console, int width)
{
	int rows, count = count_notices(console->snapshot, width, &rows);

	return (struct height_request){
		.rows[TIER_LEAST] = count > 0,
		.rows[TIER_USEFUL] = MIN(rows, USEFUL_ROWS),
		.rows[TIER_WHOLE] = rows,
	};
}

static void draw_sources_panel(struct console *console, struct canvas *canvas, struct rect area)
{
	const struct snapshot *snapshot = console->snapshot;
	int rows, left = count_notices(snapshot, area.width, &rows), row = 0;
	bool is_short = left > area.height;
	struct pen rest = pen_at(canvas, area, area.height - 1);

	if (is_short)
		pen_text(&rest, STYLE_WARNING, " ! i explains:");
	/* The states are numbered from worst to best, so the worst sources come first. */
	for (unsigned state = SOURCE_UNAVAILABLE; state <= SOURCE_OK; state++) {
		enum style style = state == SOURCE_OK ? STYLE_FAINT : STYLE_WARNING;

		for_each(source, snapshot->sources, snapshot->source_count) {
			struct rect place = canvas_inset(area, INDENT, row);
			struct pen pen = pen_at(canvas, area, row);

			if (source->state != state || !format_source_has_notice(snapshot, source))
				continue;
			if (is_short && row == area.height - 1) {
				pen_format(&rest, style, " %s", format_or_unknown(source->name));
				continue;
			}
			left--;
			place.height = MAX(place.height - left, 1);
			pen_text(&pen, style, " !");
			row += pen_paragraph(canvas, place, style, format_source(source).text);
		}
	}
}

const struct panel sources_panel = { .measure = measure_sources_panel,
				     .draw = draw_sources_panel,
				     .priority = 5 };
