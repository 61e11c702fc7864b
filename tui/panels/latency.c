/* The online service's latency: now, with offline work running and held, and over time. */
#include <inttypes.h>
#include <string.h>

#include "console/words.h"
#include "panels/panels.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "widgets/chart.h"

#define TITLE " Latency  "
#define TITLE_CELLS ((int)sizeof(TITLE) - 1)
#define TEXT_ROWS 2
#define USEFUL_CHART_ROWS 3
#define ROOMY_CHART_ROWS 16
#define NOTABLE_RATIO 1.2

static struct layout_wish wish(const struct console *console, int width)
{
	const struct snapshot *snapshot = console->snapshot;
	int others = (int)snapshot->latency_count - 1;

	if (!snapshot->latency_count)
		return (struct layout_wish){ { 1, canvas_wrapped_height(words_no_latency(snapshot),
									width - TITLE_CELLS) } };
	return (struct layout_wish){ { 1, TEXT_ROWS + USEFUL_CHART_ROWS, 0,
				       TEXT_ROWS + ROOMY_CHART_ROWS + others } };
}

static void draw_figures(const struct latency_series *series, struct pen *pen, enum style style)
{
	const char *source = words_known(series->source), *last = strrchr(source, '/');
	struct phrase figures = words_percentiles(&series->window);
	const char *metric = enum_word(&metric_names, series->metric);
	int room = pen_room(pen) - canvas_text_width(figures.text) - (int)strlen(metric) - 3;

	if (last && last[1] && canvas_text_width(source) > room / 2)
		source = last + 1;
	pen_field(pen, STYLE_PLAIN, source, MIN(canvas_text_width(source), room), false);
	pen_format(pen, STYLE_PLAIN, " %s  ", metric);
	pen_text(pen, style, figures.text);
	if (series->bad_lines)
		pen_try(pen, STYLE_WARNING, "  %" PRId64 " bad line%s", series->bad_lines,
			text_plural((size_t)series->bad_lines));
	pen_try(pen, STYLE_FAINT, "  n=%s", units_count((double)series->window.count).text);
}

static void draw_side(struct pen *pen, const char *name, const struct latency_stats *stats,
		      enum style style, bool is_brief)
{
	pen_format(pen, STYLE_PLAIN, " offline %s ", name);
	if (!stats->count)
		pen_text(pen, STYLE_FAINT, "no samples");
	else if (is_brief)
		pen_format(pen, style, "p99 %s", words_latency(stats->p99_ms).text);
	else
		pen_text(pen, style, words_percentiles(stats).text);
}

static void draw_comparison(const struct latency_series *series, struct pen pen)
{
	struct opt_real running = series->running.p99_ms, held = series->held.p99_ms;
	bool is_brief = pen_room(&pen) < 80;

	draw_side(&pen, "running", &series->running, STYLE_WARNING, is_brief);
	pen_format(&pen, STYLE_FAINT, " %s", pen.canvas->symbols->divider);
	draw_side(&pen, "held", &series->held, STYLE_GOOD, is_brief);
	if (running.known && held.known && held.value > 0 &&
	    running.value >= held.value * NOTABLE_RATIO)
		pen_try(&pen, STYLE_STRONG, "  p99 %.1fx lower", running.value / held.value);
}

static void label(double ms, char *text, size_t size)
{
	text_format(text, size, "%s", words_latency(known_real(ms)).text);
}

static void draw_chart(const struct history *history, const struct latency_series *series,
		       struct canvas *canvas, struct rect area)
{
	const struct track *p50 = history_latency(history, series, 50);
	const struct track *p99 = history_latency(history, series, 99);
	struct chart_point points[HISTORY_BINS];
	struct chart chart = { points, MIN(area.width, HISTORY_BINS), history->bin_ms, label };

	for (int age = 0; age < chart.count; age++)
		points[age] = (struct chart_point){ history_value(history, p99, age),
						    history_value(history, p50, age),
						    history_was_held(history, age) };
	area.width--;
	chart_draw(&chart, canvas, area);
}

static void draw_legend(struct pen *pen)
{
	const struct symbols *symbols = pen->canvas->symbols;

	pen_try_right(pen, STYLE_FAINT, "%s held ", symbols->shade);
	if (pen_room(pen) > 20) {
		pen_try_right(pen, STYLE_WARNING, "%s p99  ", symbols->meter_full);
		pen_try_right(pen, STYLE_ACCENT, "%s p50  ", symbols->meter_full);
	}
}

static void draw(struct console *console, struct canvas *canvas, struct rect area)
{
	const struct snapshot *snapshot = console->snapshot;
	struct pen pen = pen_at(canvas, area, 0);
	int row = TEXT_ROWS;

	pen_text(&pen, STYLE_TITLE, TITLE);
	if (!snapshot->latency_count) {
		pen_paragraph(canvas, canvas_inset(area, TITLE_CELLS, 0), STYLE_PLAIN,
			      words_no_latency(snapshot));
		return;
	}
	const struct latency_series *charted =
		&snapshot->latency[console->charted % snapshot->latency_count];
	int others = MIN((int)snapshot->latency_count - 1,
			 MAX(area.height - TEXT_ROWS - 2 * USEFUL_CHART_ROWS, 0));

	draw_figures(charted, &pen, STYLE_STRONG);
	if (area.height > TEXT_ROWS)
		draw_legend(&pen);
	pen_rule(&pen);
	draw_comparison(charted, pen_at(canvas, area, 1));
	draw_chart(&console->history, charted, canvas,
		   (struct rect){ area.x, area.y + row, area.width, area.height - row - others });
	row = area.height - others;
	for_each(series, snapshot->latency, snapshot->latency_count) {
		if (series != charted) {
			pen = pen_at(canvas, canvas_inset(area, TITLE_CELLS, 0), row++);
			draw_figures(series, &pen, STYLE_PLAIN);
		}
	}
}

const struct panel latency_panel = { wish, draw, .priority = 3 };
