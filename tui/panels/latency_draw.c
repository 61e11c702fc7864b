#include "panels/latency_draw.h"

#include <inttypes.h>
#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"
#include "tables/columns.h"
#include "tables/format.h"
#include "widgets/chart.h"

/* The gain from holding is pointed out only if latency differs by at least this factor. */
#define NOTABLE_RATIO 1.2
#define SHORTEST_NAME_CELLS 8
/* The comparison shows the p50 from this width on, and the mean too from MEANS_CELLS on. */
#define PERCENTILES_CELLS 80
#define MEANS_CELLS 120

/*
 * Drops a URL's scheme. If the name would take more than half of @room, a URL is cut to its host
 * and port, and a path to its last part.
 */
static struct strbuf shorten_source_name(const char *source, int room)
{
	const char *host = text_after(source, "http://"), *last = strrchr(source, '/');
	bool is_long = canvas_text_width(source) > room / 2;

	host = host ? host : text_after(source, "https://");
	if (host)
		return strbuf_format("%.*s", (int)strcspn(host, is_long ? "/" : ""), host);
	return strbuf_format("%s", is_long && last && last[1] ? last + 1 : source);
}

void latency_draw_figures(const struct latency_series *series, struct pen *pen, enum style style,
			  int spared)
{
	struct strbuf figures = format_percentiles(&series->window);
	const char *metric = enum_word(&metric_names, series->metric);
	int room = pen_room(pen) - canvas_text_width(figures.text) - (int)strlen(metric) - 3;

	room = MAX(room - spared, MIN(room, SHORTEST_NAME_CELLS));
	struct strbuf name =
		shorten_source_name(series->service ?: format_or_unknown(series->source), room);

	pen_field(pen, STYLE_PLAIN, name.text, MIN(canvas_text_width(name.text), room), false);
	pen_format(pen, STYLE_PLAIN, " %s  ", metric);
	pen_text(pen, style, figures.text);
}

void latency_draw_counts(const struct latency_series *series, struct pen *pen)
{
	if (series->bad_lines)
		pen_try(pen, STYLE_WARNING, "  %" PRId64 " bad line%s", series->bad_lines,
			text_plural((size_t)series->bad_lines));
	if (series->window.p99_ms.known)
		pen_try(pen, STYLE_PLAIN, "  mean %s", format_latency(series->window.mean_ms).text);
	if (series->in_flight.known)
		pen_try(pen, STYLE_PLAIN, "  %" PRId64 " in flight", series->in_flight.value);
	pen_try(pen, STYLE_FAINT, "  n=%s", units_count((double)series->window.count).text);
	if (series->queued.known && (series->queued.value || !series->in_flight.known))
		pen_try(pen, STYLE_PLAIN, "  %" PRId64 " queued", series->queued.value);
}

struct strbuf latency_draw_slo_text(const struct latency_series *series,
				    const struct slo_status *slo)
{
	return columns_slo_is_met_while_held(series, slo)
		       ? strbuf_format("SLO %s met while held", format_or_unknown(slo->objective))
		       : format_slo(slo);
}

enum style latency_draw_slo_style(const struct latency_series *series, const struct slo_status *slo)
{
	if (columns_slo_is_met_while_held(series, slo))
		return STYLE_HELD;
	if (!slo->met.known)
		return STYLE_WARNING;
	return slo->met.value ? STYLE_GOOD : STYLE_ERROR;
}

static void draw_comparison_side(struct pen *pen, const char *name,
				 const struct latency_stats *stats, enum style style, int room)
{
	pen_format(pen, STYLE_PLAIN, " offline %s ", name);
	if (!stats->count)
		pen_text(pen, STYLE_FAINT, "no samples");
	else if (room < PERCENTILES_CELLS && stats->p99_ms.known)
		pen_format(pen, style, "p99 %s", format_latency(stats->p99_ms).text);
	else
		pen_text(pen, style, format_percentiles(stats).text);
	if (room >= MEANS_CELLS && stats->p99_ms.known)
		pen_format(pen, style, "  mean %s", format_latency(stats->mean_ms).text);
}

static bool draw_gain(struct pen *pen, const char *name, struct opt_real running,
		      struct opt_real held)
{
	return running.known && held.known && held.value > 0 &&
	       running.value >= held.value * NOTABLE_RATIO &&
	       pen_try(pen, STYLE_STRONG, "  %s %.1fx lower", name, running.value / held.value);
}

/*
 * If the p99 shows no gain from holding offline work, the means are compared instead, because a
 * histogram's coarse buckets can hide a gain in the p99.
 */
void latency_draw_comparison(const struct latency_series *series, struct pen pen)
{
	int room = pen_room(&pen);

	draw_comparison_side(&pen, "running", &series->running, STYLE_WARNING, room);
	pen_format(&pen, STYLE_FAINT, " %s", pen.canvas->symbols->divider);
	draw_comparison_side(&pen, "held", &series->held, STYLE_GOOD, room);
	if (!draw_gain(&pen, "p99", series->running.p99_ms, series->held.p99_ms))
		draw_gain(&pen, "mean", series->running.mean_ms, series->held.mean_ms);
}

void latency_draw_legend(struct pen *pen)
{
	const struct theme_symbols *symbols = pen->canvas->symbols;

	pen_try_right(pen, STYLE_FAINT, " %s held ", symbols->shade);
	if (pen_room(pen) > 20) {
		pen_try_right(pen, STYLE_WARNING, "%s p99 ", symbols->meter_full);
		pen_try_right(pen, STYLE_ACCENT, "%s p50  ", symbols->meter_full);
	}
}

static void format_axis_label(double ms, char *text, size_t size)
{
	text_format(text, size, "%s", format_latency(known_real(ms)).text);
}

void latency_draw_chart(const struct history *history, const struct latency_series *series,
			struct canvas *canvas, struct rect area)
{
	const struct history_series *p50 = history_latency(history, series, 50);
	const struct history_series *p99 = history_latency(history, series, 99);
	const struct slo_status *slo = columns_worst_slo(series);
	struct chart_point points[HISTORY_BINS];
	struct chart chart = { .points = points,
			       .count = MIN(area.width, HISTORY_BINS),
			       .point_ms = history->bin_ms,
			       .label = format_axis_label,
			       .limit = slo ? slo->limit_ms.value : 0,
			       .limit_name = "SLO" };

	for (int age = 0; age < chart.count; age++)
		points[age] = (struct chart_point){ .value = history_value(history, p99, age),
						    .inner = history_value(history, p50, age),
						    .marked = history_was_held(history, age) };
	area.width--;
	chart_draw(&chart, canvas, area);
}
