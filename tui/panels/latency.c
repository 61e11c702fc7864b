/*
 * The main screen's panel of the services' latency. For the worst series, it shows the
 * percentiles, compares them with offline work running and held, and draws a chart. Other series
 * get a line each if there is room. panels/panels.h declares the panel, and views/processes.c lists
 * it.
 */
#include "panels/latency_draw.h"
#include "qos/memory.h"
#include "tables/columns.h"
#include "tables/format.h"

#define TITLE " Latency  "
#define TITLE_CELLS ((int)sizeof(TITLE) - 1)
#define TEXT_ROWS 2
#define USEFUL_CHART_ROWS 3
#define ROOMY_CHART_ROWS 16

static struct height_request measure_latency_panel(const struct console *console, int width)
{
	const struct snapshot *snapshot = console->snapshot;
	int others = (int)snapshot->latency_count - 1;

	if (!snapshot->latency_count)
		return (struct height_request){
			.rows[TIER_LEAST] = 1,
			.rows[TIER_USEFUL] = canvas_wrapped_height(format_no_latency(snapshot),
								   width - TITLE_CELLS),
		};
	return (struct height_request){
		.rows[TIER_LEAST] = 1,
		.rows[TIER_USEFUL] = TEXT_ROWS + USEFUL_CHART_ROWS,
		.rows[TIER_WHOLE] = TEXT_ROWS + 2 * USEFUL_CHART_ROWS,
		.rows[TIER_ROOMY] = TEXT_ROWS + ROOMY_CHART_ROWS + others,
	};
}

static void draw_figures(const struct latency_series *series, struct pen *pen, enum style style)
{
	const struct slo_status *slo = columns_worst_slo(series);

	latency_draw_figures(series, pen, style,
			     slo ? canvas_text_width(latency_draw_slo_text(series, slo).text) + 2
				 : 0);
	if (slo)
		pen_try(pen, latency_draw_slo_style(series, slo), "  %s",
			latency_draw_slo_text(series, slo).text);
	if (slo && slo->note && series->window.count)
		pen_try(pen, STYLE_WARNING, ": %s", slo->note);
	latency_draw_counts(series, pen);
}

static void draw_latency_panel(struct console *console, struct canvas *canvas, struct rect area)
{
	const struct snapshot *snapshot = console->snapshot;
	struct pen pen = pen_at(canvas, area, 0);
	int row = TEXT_ROWS;

	pen_text(&pen, STYLE_TITLE, TITLE);
	if (!snapshot->latency_count) {
		pen_paragraph(canvas, canvas_inset(area, TITLE_CELLS, 0), STYLE_PLAIN,
			      format_no_latency(snapshot));
		return;
	}
	const struct series_order *order = &console->series_order;
	const struct latency_series *charted =
		&snapshot->latency[order->indices[console->chart_offset]];
	int others = MIN((int)snapshot->latency_count - 1,
			 MAX(area.height - TEXT_ROWS - 2 * USEFUL_CHART_ROWS, 0));

	draw_figures(charted, &pen, STYLE_STRONG);
	if (area.height > TEXT_ROWS)
		latency_draw_legend(&pen);
	pen_rule(&pen);
	latency_draw_comparison(charted, pen_at(canvas, area, 1));
	latency_draw_chart(
		&console->history, charted, canvas,
		(struct rect){ area.x, area.y + row, area.width, area.height - row - others });
	row = area.height - others;
	for_each(index, order->indices, order->count) {
		const struct latency_series *series = &snapshot->latency[*index];

		if (series != charted) {
			pen = pen_at(canvas, canvas_inset(area, TITLE_CELLS, 0), row++);
			draw_figures(series, &pen, STYLE_PLAIN);
		}
	}
}

const struct panel latency_panel = { .measure = measure_latency_panel,
				     .draw = draw_latency_panel,
				     .priority = 3 };
