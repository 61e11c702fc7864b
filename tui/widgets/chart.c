#include "widgets/chart.h"

#include <math.h>

#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"

#define ROWS_FOR_TIME_AXIS 6
#define CELLS_PER_TIME_LABEL 30
/* A limit above this multiple of the highest point is not drawn: it would flatten the bars. */
#define FARTHEST_LIMIT 8

double chart_ceiling(double value)
{
	static const double steps[] = { 1, 1.5, 2, 3, 4, 5, 6, 8 };

	if (!(value > 0))
		return 1;
	/* pow() and log10() would make 150 KiB of libm's tables resident, just for this. */
	double power = 1;

	while (value >= 1 ? power * 10 <= value && isfinite(power * 10) : 1 / power > value)
		power *= 10;
	double scale = value >= 1 ? power : 1 / power;

	for_each(step, steps, ARRAY_SIZE(steps))
		if (*step * scale >= value)
			return *step * scale;
	return 10 * scale;
}

/*
 * Returns a bar's height in eighths of a cell. It is at least 1 for any known value, so that zero
 * looks different from unknown.
 */
static int measure_bar(double value, double top, int rows)
{
	if (isnan(value))
		return 0;
	return (int)fmax(round(fmin(value / top, 1) * rows * THEME_LEVELS), 1);
}

static void draw_cell(struct pen *pen, const struct chart_point *point, double top, int rows,
		      int rows_below)
{
	const struct theme_symbols *symbols = pen->canvas->symbols;
	int level = measure_bar(point->value, top, rows) - rows_below * THEME_LEVELS;
	int inner = measure_bar(point->inner, top, rows) - rows_below * THEME_LEVELS;
	enum style style = inner * 2 >= MIN(level, THEME_LEVELS) ? STYLE_ACCENT : STYLE_WARNING;

	if (level <= 0)
		pen_text(pen, STYLE_FAINT, point->marked ? symbols->shade : " ");
	else
		pen_text(pen, point->marked ? STYLE_GOOD : style,
			 symbols->levels[MIN(level, THEME_LEVELS)]);
}

static void draw_time_axis(const struct chart *chart, struct pen pen)
{
	int end = pen.end;

	pen_try_right(&pen, STYLE_FAINT, "now");
	for (int age = CELLS_PER_TIME_LABEL; end - age > pen.x; age += CELLS_PER_TIME_LABEL) {
		pen.end = end - age;
		pen_try_right(&pen, STYLE_FAINT, "-%s",
			      units_stopwatch(age * chart->point_ms).text);
	}
}

/*
 * Draws the limit's line behind the bars. It is dashed across shaded cells, so that the shading
 * still shows.
 */
static void draw_limit(const struct chart *chart, struct pen pen)
{
	const struct theme_symbols *symbols = pen.canvas->symbols;
	const char *shade = symbols->shade;
	char label[32];
	wchar_t shaded;

	canvas_next_glyph(&shade, &shaded);
	chart->label(chart->limit, label, sizeof(label));
	pen_field(&pen, STYLE_ERROR, label, CHART_AXIS_CELLS - 1, true);
	pen_text(&pen, STYLE_FAINT, symbols->axis);
	pen_text(&pen, STYLE_ERROR, chart->limit_name);
	for (; pen_room(&pen) > 0; pen.x++) {
		wchar_t glyph = canvas_cell(pen.canvas, pen.x, pen.y)->glyph;
		struct pen here = pen;

		if (glyph == L' ' || (glyph == shaded && pen.x % 2))
			pen_text(&here, STYLE_ERROR, symbols->rule);
	}
}

void chart_draw(const struct chart *chart, struct canvas *canvas, struct rect area)
{
	int rows = area.height - (area.height >= ROWS_FOR_TIME_AXIS);
	int count = MIN(chart->count, area.width - CHART_AXIS_CELLS);
	double top = 0;

	for (int i = 0; i < count; i++)
		top = fmax(top, chart->points[i].value);
	bool has_limit = chart->limit > 0 && rows > 1 && chart->limit <= top * FARTHEST_LIMIT;
	bool has_scale = top > 0;

	if (chart->full_scale > 0 && chart->full_scale >= top)
		top = chart->full_scale;
	else
		top = chart_ceiling(fmax(top, has_limit ? chart->limit : 0));
	for (int row = 0; row < rows; row++) {
		struct pen pen = pen_at(canvas, area, row);
		char label[32] = "";

		if (has_scale && (row == 0 || (rows >= ROWS_FOR_TIME_AXIS && row == rows / 2)))
			chart->label(row ? top / 2 : top, label, sizeof(label));
		pen_field(&pen, STYLE_FAINT, row && row == rows - 1 ? "0" : label,
			  CHART_AXIS_CELLS - 1, true);
		pen_text(&pen, STYLE_FAINT, canvas->symbols->axis);
		pen_repeat(&pen, STYLE_PLAIN, " ", pen_room(&pen) - count);
		for (int i = count - 1; i >= 0; i--)
			draw_cell(&pen, &chart->points[i], top, rows, rows - 1 - row);
	}
	if (has_limit)
		draw_limit(chart, pen_at(canvas, area,
					 MIN((int)((1 - chart->limit / top) * rows), rows - 1)));
	draw_time_axis(chart, pen_at(canvas, canvas_inset(area, CHART_AXIS_CELLS, 0), rows));
}

static double choose_top(const double *values, int count)
{
	double highest = 0;

	for (int i = 0; i < count; i++)
		highest = fmax(highest, values[i]);
	return chart_ceiling(highest);
}

void chart_sparkline(struct pen *pen, enum style style, const double *values, int count, double top)
{
	top = top > 0 ? top : choose_top(values, count);
	for (int i = count - 1; i >= 0; i--)
		pen_text(pen, style, pen->canvas->symbols->levels[measure_bar(values[i], top, 1)]);
}

void chart_format_sparkline(char *text, size_t size, const struct theme_symbols *symbols,
			    const double *values, int count)
{
	double top = choose_top(values, count);

	text[0] = '\0';
	for (int i = count - 1; i >= 0; i--)
		text_append(text, size, "%s", symbols->levels[measure_bar(values[i], top, 1)]);
}

void chart_meter(struct pen *pen, enum style style, double fraction, int width)
{
	const struct theme_symbols *symbols = pen->canvas->symbols;
	int full = (int)round(fmin(fmax(fraction, 0), 1) * width);

	pen_repeat(pen, style, symbols->meter_full, full);
	pen_repeat(pen, STYLE_FAINT, isnan(fraction) ? " " : symbols->meter_empty, width - full);
}
