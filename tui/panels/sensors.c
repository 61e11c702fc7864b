/*
 * Draws the history of a GPU's load, VRAM, power and temperature: as charts, or as one-row
 * sparklines if there are few rows. panels/hardware.h declares its functions.
 */
#include <math.h>

#include "panels/hardware.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"
#include "tables/columns.h"
#include "widgets/chart.h"

/* From this width on the four charts are side by side, and below it they are two by two. */
#define WIDE_ENOUGH_FOR_ALL 150
#define LEAST_CHART_ROWS 4
#define TITLE_CELLS 18
#define HOTTEST_CELSIUS 110

static void format_percent(double value, char *text, size_t size)
{
	text_format(text, size, "%.0f%%", value);
}

static void format_bytes(double value, char *text, size_t size)
{
	text_format(text, size, "%s", units_bytes((int64_t)fmin(fmax(value, 0), 0x1p62)).text);
}

static void format_watts(double value, char *text, size_t size)
{
	text_format(text, size, "%.0fW", value);
}

static void format_celsius(double value, char *text, size_t size)
{
	text_format(text, size, "%.0fC", value);
}

static const struct {
	const char *title;
	void (*label)(double value, char *text, size_t size);
} sensors[GPU_SENSOR_COUNT] = {
	[GPU_SENSOR_BUSY] = { "Load", format_percent },
	[GPU_SENSOR_VRAM] = { "VRAM", format_bytes },
	[GPU_SENSOR_POWER] = { "Power", format_watts },
	[GPU_SENSOR_TEMPERATURE] = { "Temperature", format_celsius },
};

/* Returns the value at the top of the sensor's chart, or 0 if the GPU's limit is unknown. */
static double get_full_scale(const struct gpu *gpu, enum gpu_sensor sensor)
{
	const double tops[GPU_SENSOR_COUNT] = { 100, (double)gpu->vram_total_bytes.value,
						gpu->power_cap_watts.value, HOTTEST_CELSIUS };

	return tops[sensor];
}

static int count_charts_across(int width)
{
	return width >= WIDE_ENOUGH_FOR_ALL ? GPU_SENSOR_COUNT : 2;
}

struct height_request sensors_measure(const struct gpu_row *gpus, int width)
{
	int lines = gpus ? GPU_SENSOR_COUNT / count_charts_across(width) : 0;

	return (struct height_request){
		.rows[TIER_USEFUL] = lines,
		.rows[TIER_ROOMY] = lines * 2 * LEAST_CHART_ROWS,
	};
}

static void draw_sensor(const struct history *history, const struct gpu_row *gpus,
			enum gpu_sensor sensor, struct canvas *canvas, struct rect area)
{
	const struct history_series *series = history_gpu(history, gpus, sensor);
	struct opt_real now = history_read_sensor(&gpus->gpu, sensor);
	struct pen pen = pen_at(canvas, area, 0);
	struct chart_point points[HISTORY_BINS];
	double values[HISTORY_BINS];
	char text[32] = COLUMN_UNKNOWN;

	for (int age = 0; age < MIN(area.width, HISTORY_BINS); age++) {
		values[age] = history_value(history, series, age);
		points[age] = (struct chart_point){ .value = values[age], .inner = values[age] };
	}
	if (now.known)
		sensors[sensor].label(now.value, text, sizeof(text));
	pen_format(&pen, STYLE_TITLE, " %s ", sensors[sensor].title);
	pen_text(&pen, STYLE_STRONG, text);
	if (area.height < LEAST_CHART_ROWS) {
		pen_repeat(&pen, STYLE_PLAIN, " ", area.x + TITLE_CELLS - pen.x);
		chart_sparkline(&pen, STYLE_ACCENT, values, MIN(pen_room(&pen), HISTORY_BINS),
				get_full_scale(&gpus->gpu, sensor));
		return;
	}
	if (gpus->is_partition && sensor != GPU_SENSOR_VRAM)
		pen_try(&pen, STYLE_FAINT, " of the card");
	pen_rule(&pen);
	chart_draw(&(struct chart){ .points = points,
				    .count = MIN(area.width, HISTORY_BINS),
				    .point_ms = history->bin_ms,
				    .label = sensors[sensor].label,
				    .full_scale = get_full_scale(&gpus->gpu, sensor) },
		   canvas, canvas_inset(area, 0, 1));
}

void sensors_draw(const struct history *history, const struct gpu_row *gpus, struct canvas *canvas,
		  struct rect area)
{
	int across = count_charts_across(area.width), lines = GPU_SENSOR_COUNT / across;
	int width = area.width / across, height = area.height / lines;

	height = height < LEAST_CHART_ROWS ? 1 : height;
	for (int i = 0; gpus && i < MIN(GPU_SENSOR_COUNT, across * area.height); i++)
		draw_sensor(history, gpus, (enum gpu_sensor)i, canvas,
			    (struct rect){ area.x + i % across * width,
					   area.y + i / across * height, MAX(width - 1, 0),
					   height });
}
