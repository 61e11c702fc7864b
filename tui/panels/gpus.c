/* The GPUs, in as many blocks side by side as it takes. */
#include <math.h>

#include "console/columns.h"
#include "panels/panels.h"
#include "qos/memory.h"
#include "widgets/chart.h"

#define NARROWEST_BLOCK 26
#define COMFORTABLE_BLOCK 39
#define USEFUL_ROWS 4
#define ROOMY_ROWS 8
#define LEAST_METER 6
#define WIDEST_METER 20
#define LEAST_SPARKLINE 10
#define BUSY_COLUMN 1
#define NEARLY_FULL 0.9

/* In cells. */
struct block {
	int widths[COLUMN_MAX];
	int meter, sparkline;
};

static int rows_for(const struct console *console, int blocks)
{
	return ((int)console->snapshot->gpu_count + MAX(blocks, 1) - 1) / MAX(blocks, 1);
}

static struct layout_wish wish(const struct console *console, int width)
{
	int count = (int)console->snapshot->gpu_count;
	int tight = rows_for(console, width / NARROWEST_BLOCK);
	int easy = MAX(rows_for(console, width / COMFORTABLE_BLOCK), MIN(count, USEFUL_ROWS));

	if (!count)
		return (struct layout_wish){ { 0 } };
	return (struct layout_wish){ { 2, 1 + MIN(easy, USEFUL_ROWS), 1 + tight,
				       1 + MAX(easy,
					       count <= ROOMY_ROWS ? rows_for(console, 2) : 0) } };
}

static struct block plan_block(const struct snapshot *snapshot, int width)
{
	struct block block = { .meter = width >= COMFORTABLE_BLOCK ? LEAST_METER : 0 };
	int wanted[COLUMN_MAX] = { 0 };
	int spare = width - 1 - (block.meter ? block.meter + 1 : 0);
	struct column_table table = gpu_columns;
	struct field field;

	/* The header names the model, and history is worth more than the address. */
	if (width < 3 * COMFORTABLE_BLOCK)
		table.count -= 2;
	for_each(gpu, snapshot->gpus, snapshot->gpu_count) {
		for (size_t i = 0; i < table.count; i++) {
			column_get(&table.columns[i], gpu, &field);
			wanted[i] = MAX(wanted[i], canvas_text_width(field.text));
		}
	}
	column_fit(&table, wanted, spare - 1, block.widths);
	for (size_t i = 0; i < table.count; i++)
		spare -= block.widths[i] ? block.widths[i] + 1 : 0;
	if (block.meter && spare > 0) {
		int more = MIN(spare > 2 * LEAST_SPARKLINE ? spare / 3 : spare,
			       WIDEST_METER - block.meter);

		block.meter += more;
		block.sparkline = spare - more > LEAST_SPARKLINE ? spare - more - 1 : 0;
	}
	block.sparkline = MIN(block.sparkline, HISTORY_BINS);
	return block;
}

static void draw_heading(const struct block *block, struct pen pen)
{
	pen_text(&pen, STYLE_PLAIN, " ");
	for (size_t i = 0; i < gpu_columns.count; i++) {
		const struct column *column = &gpu_columns.columns[i];
		int width = block->widths[i] +
			    (i == BUSY_COLUMN && block->meter ? block->meter + 1 : 0);

		if (!block->widths[i])
			continue;
		pen_field(&pen, STYLE_TITLE, column->title, width,
			  i != BUSY_COLUMN && column->flags & COLUMN_RIGHT);
		pen_repeat(&pen, STYLE_PLAIN, " ", 1);
	}
	pen_field(&pen, STYLE_TITLE, "BUSY HISTORY", block->sparkline, false);
}

static void draw_gpu(const struct history *history, const struct gpu *gpu,
		     const struct block *block, struct pen pen)
{
	const struct track *track = history_gpu_busy(history, gpu);
	double busy = gpu->busy_percent.known ? (double)gpu->busy_percent.value / 100 : NAN;
	double values[HISTORY_BINS];
	struct field field;

	pen_text(&pen, STYLE_PLAIN, " ");
	for (size_t i = 0; i < gpu_columns.count; i++) {
		const struct column *column = &gpu_columns.columns[i];

		if (!block->widths[i])
			continue;
		if (i == BUSY_COLUMN && block->meter) {
			chart_meter(&pen, busy >= NEARLY_FULL ? STYLE_WARNING : STYLE_GOOD, busy,
				    block->meter);
			pen_repeat(&pen, STYLE_PLAIN, " ", 1);
		}
		column_get(column, gpu, &field);
		pen_field(&pen, field.style, field.text, block->widths[i],
			  column->flags & COLUMN_RIGHT);
		pen_repeat(&pen, STYLE_PLAIN, " ", 1);
	}
	for (int age = 0; age < block->sparkline; age++)
		values[age] = history_value(history, track, age);
	chart_sparkline(&pen, STYLE_ACCENT, values, block->sparkline, 100);
}

static void draw(struct console *console, struct canvas *canvas, struct rect area)
{
	const struct snapshot *snapshot = console->snapshot;
	int count = (int)snapshot->gpu_count, rows = MAX(area.height - 1, 1);
	int blocks = MAX(MIN((count + rows - 1) / rows, area.width / NARROWEST_BLOCK), 1);
	int shown = count <= rows * blocks ? count : rows * blocks - 1;
	struct block block = plan_block(snapshot, area.width / blocks);

	for (int i = 0; i < MIN(count, rows * blocks); i++) {
		struct rect place = { area.x + i / rows * (area.width / blocks), area.y,
				      area.width / blocks, area.height };
		struct pen pen = pen_at(canvas, place, area.height - rows + i % rows);

		if (i % rows == 0 && area.height > 1)
			draw_heading(&block, pen_at(canvas, place, 0));
		if (i < shown)
			draw_gpu(&console->history, &snapshot->gpus[i], &block, pen);
		else
			pen_format(&pen, STYLE_FAINT, "   and %d more", count - shown);
	}
}

const struct panel gpus_panel = { wish, draw, .priority = 4 };
