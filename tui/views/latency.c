/*
 * The Latency view. It lists the services, and below them each latency series has a block, with its
 * percentiles, its SLOs, the comparison of offline work running and held, a chart over time, and a
 * histogram. views/views.h declares the view, and the table in
 * views/views.c lists it.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "keys/gpu_filter_keys.h"
#include "panels/latency_draw.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "tables/columns.h"
#include "tables/format.h"
#include "widgets/chart.h"

#define USEFUL_SERVICES 8
#define LEAST_BLOCK_ROWS 6
#define USEFUL_BLOCKS METRIC_COUNT
#define DISTRIBUTION_CELLS 32
#define WIDE_DISTRIBUTION_CELLS 44
#define WIDE_SCREEN_CELLS 132
#define NARROW_SCREEN_CELLS 64
#define BOUND_CELLS 14
#define SHARE_CELLS 7

struct latency_state {
	struct list list;
	struct service_row *rows; /* the list's items */
};

/* The value is rounded down, so that an SLO with even one miss never reads as 100%. */
static struct quantity format_percent(double percent)
{
	struct quantity result;

	text_format(result.text, sizeof(result.text), "%.*f%%", percent < 100,
		    floor(percent * 10 + 1e-6) / 10);
	return result;
}

static void draw_slo(const struct latency_series *series, const struct slo_status *slo,
		     struct pen pen)
{
	pen_format(&pen, latency_draw_slo_style(series, slo), " %s",
		   latency_draw_slo_text(series, slo).text);
	if (slo->value_ms.known)
		pen_format(&pen, STYLE_PLAIN, "  %s %s",
			   columns_slo_is_met_while_held(series, slo) ? "whole window" : "at",
			   format_latency(slo->value_ms).text);
	if (slo->attainment_percent.known)
		pen_format(&pen, STYLE_PLAIN, "  attainment %s",
			   format_percent(slo->attainment_percent.value).text);
	if (slo->note)
		pen_format(&pen, STYLE_WARNING, "  %s", slo->note);
}

/*
 * Merges neighbouring bins of the histogram into @joined until they fit in @rows, and returns their
 * number. Counts are capped, so that a damaged recording cannot overflow a sum.
 */
static int join_bins(const struct latency_series *series, int rows, struct latency_bin *joined)
{
	size_t most = (size_t)MIN(rows, LATENCY_MAX_BINS), count = MIN(series->bin_count, most);

	for (size_t i = 0; count && i < series->bin_count; i++) {
		struct latency_bin *bin = &joined[i * count / series->bin_count];

		bin->up_to_ms = series->distribution[i].up_to_ms;
		bin->above_ms =
			bin->above_ms.known ? bin->above_ms : series->distribution[i].above_ms;
		bin->count += MIN(MAX(series->distribution[i].count, 0), INT64_MAX >> 24);
	}
	return (int)count;
}

/* Returns a range such as "100-120 ms ", with a unit on both sides only if they differ. */
static struct strbuf format_range(const struct latency_bin *bin)
{
	struct quantity low = format_latency(bin->above_ms), high = format_latency(bin->up_to_ms);
	char *unit = strchr(low.text, ' ');

	if (!bin->up_to_ms.known)
		return strbuf_format("over %s ", low.text);
	if (!bin->above_ms.known || bin->above_ms.value <= 0)
		return strbuf_format("0-%s ", high.text);
	if (unit && text_equal(unit, strchr(high.text, ' ')))
		*unit = '\0';
	return strbuf_format("%s-%s ", low.text, high.text);
}

static void draw_bin(const struct latency_series *series, const struct latency_bin *bin,
		     double fullest, struct pen pen)
{
	const struct slo_status *slo = columns_worst_slo(series);
	bool is_over = slo && (!bin->up_to_ms.known || bin->up_to_ms.value > slo->limit_ms.value);
	double percent = 100 * (double)bin->count / (double)MAX(series->window.count, 1);

	pen_field(&pen, STYLE_FAINT, format_range(bin).text, BOUND_CELLS, true);
	chart_meter(&pen, is_over ? STYLE_WARNING : STYLE_ACCENT, (double)bin->count / fullest,
		    pen_room(&pen) - SHARE_CELLS - 1);
	pen_field(&pen, STYLE_PLAIN,
		  bin->count && percent < 0.1 ? "<0.1%" : format_percent(percent).text, SHARE_CELLS,
		  true);
}

static void draw_distribution(const struct latency_series *series, struct canvas *canvas,
			      struct rect area)
{
	struct latency_bin bins[LATENCY_MAX_BINS] = { 0 };
	int count = join_bins(series, area.height, bins);
	double fullest = 1;

	for (int i = 0; i < count; i++)
		fullest = fmax(fullest, (double)bins[i].count);
	for (int i = 0; i < count; i++)
		draw_bin(series, &bins[count - 1 - i], fullest, pen_at(canvas, area, i));
	if (!count)
		pen_paragraph(canvas, canvas_inset(area, 1, 0), STYLE_FAINT,
			      series->window.count ? "no distribution in this source"
						   : "no samples in the window");
}

static void draw_block(const struct console *console, const struct latency_series *series,
		       struct canvas *canvas, struct rect area)
{
	int side = area.width >= WIDE_SCREEN_CELLS ? WIDE_DISTRIBUTION_CELLS : DISTRIBUTION_CELLS;
	struct pen pen = pen_at(canvas, area, 0);
	int row = 1;

	pen_text(&pen, STYLE_PLAIN, " ");
	latency_draw_figures(series, &pen, STYLE_STRONG, 0);
	latency_draw_counts(series, &pen);
	latency_draw_legend(&pen);
	pen_rule(&pen);
	for_each(slo, series->slos, series->slo_count)
		draw_slo(series, slo, pen_at(canvas, area, row++));
	latency_draw_comparison(series, pen_at(canvas, area, row++));
	if (row >= area.height)
		return;
	area = canvas_inset(area, 0, row);
	if (area.width >= NARROW_SCREEN_CELLS) {
		draw_distribution(series, canvas, canvas_inset(area, area.width - side, 0));
		area.width -= side;
	}
	latency_draw_chart(&console->history, series, canvas, area);
}

static struct height_request measure_latency_view(const struct console *console, int width)
{
	int count = MAX((int)MIN(console->snapshot->latency_count, 64), 1);

	(void)width;
	return (struct height_request){
		.rows[TIER_LEAST] = 3,
		.rows[TIER_USEFUL] = LEAST_BLOCK_ROWS * MIN(count, USEFUL_BLOCKS),
		.rows[TIER_WHOLE] = LEAST_BLOCK_ROWS * count,
	};
}

/* Returns the series at @place, when the selected service's come first and the worst before others.
 */
static const struct latency_series *find_series_at(const struct console *console, size_t place)
{
	const struct list_row *selected = list_selected(console_list(console));
	const struct service_row *row = selected ? selected->item : NULL;
	const struct series_order *order = &console->series_order;

	for (int is_own = 1; is_own >= 0; is_own--) {
		for_each(index, order->indices, order->count) {
			const struct latency_series *series = &console->snapshot->latency[*index];

			if ((row && service_has_source(row->service, series->source)) == is_own &&
			    !place--)
				return series;
		}
	}
	return console->snapshot->latency;
}

static void draw_latency_view(struct console *console, struct canvas *canvas, struct rect area)
{
	const struct snapshot *snapshot = console->snapshot;
	size_t count = snapshot->latency_count;

	if (!count) {
		pen_paragraph(canvas, canvas_inset(area, 1, 0), STYLE_PLAIN,
			      format_no_latency(snapshot));
		return;
	}
	if ((size_t)(area.height / LEAST_BLOCK_ROWS) < count && area.height > 1)
		area.height--;
	int shown = (int)MIN((size_t)MAX(area.height / LEAST_BLOCK_ROWS, 1), count);

	for (int i = 0; i < shown; i++) {
		size_t place = (console->chart_offset + (size_t)i) % count;
		int top = area.height * i / shown, bottom = area.height * (i + 1) / shown;

		draw_block(console, find_series_at(console, place), canvas,
			   (struct rect){ area.x, area.y + top, area.width, bottom - top });
	}
	if ((size_t)shown < count && area.height > 1) {
		struct pen pen = pen_at(
			canvas, (struct rect){ area.x, area.y + area.height, area.width, 1 }, 0);

		pen_format(&pen, STYLE_FAINT, " %zu more; m shows the next", count - (size_t)shown);
	}
}

static struct height_request measure_services_panel(const struct console *console, int width)
{
	(void)width;
	return console->snapshot->service_count
		       ? panels_measure_list(console_list(console), USEFUL_SERVICES)
		       : (struct height_request){ 0 };
}

static void draw_services_panel(struct console *console, struct canvas *canvas, struct rect area)
{
	list_draw(console_list(console), canvas, area, true, "");
}

static void *create_latency_state(void)
{
	struct latency_state *state = memory_alloc(1, sizeof(*state));

	state->list.table = &service_columns;
	list_sort_by(&state->list, service_slo_column);
	return state;
}

static void destroy_latency_state(void *context)
{
	struct latency_state *state = context;

	list_release(&state->list);
	free(state->rows);
	free(state);
}

/* A service is known by its name, so that the selection stays on it when its processes restart. */
static struct list_id make_service_id(const struct service *service)
{
	uint64_t hash = 0;

	for (const char *letter = format_or_unknown(service->name); *letter; letter++)
		hash = hash * 131 + (unsigned char)*letter;
	return (struct list_id){ .major = (int64_t)hash };
}

static void update_latency_view(const struct console *console, void *context)
{
	const struct snapshot *snapshot = console->snapshot;
	struct latency_state *state = context;

	list_clear(&state->list);
	state->rows = memory_resize(state->rows, snapshot->service_count, sizeof(*state->rows));
	for (size_t i = 0; i < snapshot->service_count; i++) {
		state->rows[i] = (struct service_row){ &console->rows, &snapshot->services[i] };
		list_add(&state->list, &state->rows[i], make_service_id(&snapshot->services[i]));
	}
	list_arrange(&state->list);
}

static struct list *get_list(void *state)
{
	return &((struct latency_state *)state)->list;
}

static void show_neighbours(struct console *console, void *state)
{
	(void)state;
	gpu_filter_show_neighbours(console, (struct input_event){ 0 });
}

static const char *get_enter_label(void *state)
{
	return list_selected(get_list(state)) ? "Jobs beside it" : NULL;
}

static const struct panel services_panel = { .measure = measure_services_panel,
					     .draw = draw_services_panel,
					     .priority = 8 };
static const struct panel blocks_panel = {
	.measure = measure_latency_view, .draw = draw_latency_view, .priority = 7, .fills = true
};
static const struct panel *const panels[] = {
	&header_panel,	&services_panel, &verdicts_panel, &blocks_panel,
	&sources_panel, &events_panel,	 &key_bar_panel,  NULL,
};

const struct view latency_view = {
	.name = "Latency",
	.panels = panels,
	.is_on_tab = true,
	.create = create_latency_state,
	.destroy = destroy_latency_state,
	.update = update_latency_view,
	.list = get_list,
	.enter = show_neighbours,
	.enter_label = get_enter_label,
};
