/*
 * The main screen's panel of GPUs. Each card has one line, with its users and partitions. If
 * there are more cards than rows, they are put in several blocks side by side, and if even that is
 * too little, only their load is shown. panels/panels.h declares the panel, and views/processes.c
 * lists it.
 */
#include <inttypes.h>
#include <math.h>

#include "panels/gpu_demand.h"
#include "panels/panels.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "tables/columns.h"
#include "tables/format.h"
#include "widgets/chart.h"

/*
 * A block of cards needs NARROWEST_BLOCK cells, and has room for a load meter from
 * COMFORTABLE_BLOCK cells on.
 */
#define NARROWEST_BLOCK 26
#define COMFORTABLE_BLOCK 39
#define USEFUL_ROWS 4
#define ROOMY_ROWS 8
#define LEAST_METER 5
#define WIDEST_METER 20
#define LEAST_SPARKLINE 10
#define TITLED_SPARKLINE ((int)sizeof("BUSY HISTORY") - 1)
/* A block names one process for each CELLS_PER_USER cells of its width. */
#define CELLS_PER_USER 38
#define MOST_USERS 3
/* This is the index in gpu_columns of BUSY, which is drawn with a meter. */
#define BUSY_COLUMN 1
#define NEARLY_FULL 0.9
/*
 * A partition takes ROOMY_PARTITION cells, PLAIN_PARTITION cells or 1 cell. Each of those forms is
 * used only if it leaves the card's own columns ROOMY_CARD, PLAIN_CARD or TIGHT_CARD cells.
 */
#define ROOMY_CARD 54
#define PLAIN_CARD 46
#define TIGHT_CARD 31
#define ROOMY_PARTITION 11
#define PLAIN_PARTITION 3
#define PARTITION_METER 4
/* A card's number and load take this many cells in draw_dense(). */
#define DENSE_CARD 10

/* This is the layout of one block. Every member is a width in cells, and 0 leaves that part out. */
struct gpu_block {
	int widths[COLUMN_MAX];
	int meter, users, sparkline;
	int partition;	/* the width of one partition */
	int partitions; /* the width of all the partitions of a card */
};

static int count_cards(const struct rows *rows)
{
	int count = 0;

	for_each(row, rows->gpus, rows->gpu_count)
		count += !row->is_partition;
	return count;
}

static int count_most_partitions(const struct rows *rows)
{
	int most = 0;

	for_each(row, rows->gpus, rows->gpu_count)
		most = MAX(most, row->partitions);
	return most;
}

/* Returns the cells for each of @count partitions in a block of @width, or 0 if they do not fit. */
static int choose_partition_width(int count, int width)
{
	if (width >= ROOMY_CARD + count * ROOMY_PARTITION)
		return ROOMY_PARTITION;
	if (width >= PLAIN_CARD + count * PLAIN_PARTITION)
		return PLAIN_PARTITION;
	return width >= TIGHT_CARD + count;
}

static int count_block_rows(const struct console *console, int blocks)
{
	return (count_cards(&console->rows) + MAX(blocks, 1) - 1) / MAX(blocks, 1);
}

static struct height_request measure_gpus_panel(const struct console *console, int width)
{
	int count = count_cards(&console->rows), partitions = count_most_partitions(&console->rows);
	int tight = count_block_rows(console, width / NARROWEST_BLOCK);
	int easy =
		MAX(count_block_rows(console, width / COMFORTABLE_BLOCK), MIN(count, USEFUL_ROWS));

	if (!count)
		return (struct height_request){ 0 };
	if (partitions && count <= ROOMY_ROWS)
		return (struct height_request){
			.rows[TIER_LEAST] = 2,
			.rows[TIER_USEFUL] = 1 + MIN(count, USEFUL_ROWS),
			.rows[TIER_WHOLE] =
				1 + (choose_partition_width(partitions, width) == ROOMY_PARTITION
					     ? count
					     : easy),
			.rows[TIER_ROOMY] = 1 + count,
		};
	return (struct height_request){
		.rows[TIER_LEAST] = 2,
		.rows[TIER_USEFUL] = 1 + MIN(easy, USEFUL_ROWS),
		.rows[TIER_WHOLE] = 1 + tight,
		.rows[TIER_ROOMY] =
			1 + MAX(easy, count <= ROOMY_ROWS ? count_block_rows(console, 2) : 0),
	};
}

static struct gpu_block plan_block(const struct rows *rows, int width)
{
	struct gpu_block block = { .partition = choose_partition_width(count_most_partitions(rows),
								       width) };

	block.partitions = block.partition * count_most_partitions(rows);
	width -= block.partitions;
	block.users =
		MIN(MAX(width / CELLS_PER_USER, 1), MOST_USERS) * gpu_demand_entry_width(rows);
	block.meter = width - block.users >= COMFORTABLE_BLOCK ? LEAST_METER : 0;
	int wanted[COLUMN_MAX] = { 0 };
	int spare = width - 1 - block.users - (block.meter ? block.meter + 1 : 0);
	struct column_table table = gpu_columns;
	struct column_field field;

	/*
	 * A narrow block drops NAME and PCI: the header already names the model, and the load's
	 * history is worth more than the address.
	 */
	if (width < 3 * COMFORTABLE_BLOCK)
		table.count -= 2;
	for_each(row, rows->gpus, rows->gpu_count) {
		for (size_t i = 0; i < table.count && !row->is_partition; i++) {
			column_get(&table.columns[i], row, &field);
			wanted[i] = MAX(wanted[i], canvas_text_width(field.text));
		}
	}
	column_fit(&table, NULL, wanted, spare - 1, block.widths);
	for (size_t i = 0; i < table.count; i++)
		spare -= block.widths[i] ? block.widths[i] + 1 : 0;
	if (block.meter && spare > 0) {
		int more = MIN(spare > LEAST_SPARKLINE ? MAX(spare - TITLED_SPARKLINE - 1, 0) / 2
						       : spare,
			       WIDEST_METER - block.meter);

		block.meter += more;
		block.sparkline = spare - more > LEAST_SPARKLINE ? spare - more - 1 : 0;
	}
	block.sparkline = MIN(block.sparkline, HISTORY_BINS);
	return block;
}

static void draw_heading(const struct gpu_block *block, struct pen pen)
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
	pen_field(&pen, STYLE_TITLE, "USED BY", block->users, false);
	if (block->partition == ROOMY_PARTITION)
		pen_field(&pen, STYLE_TITLE, " PARTITIONS: GPU, VRAM, QUEUES", block->partitions,
			  false);
	else
		pen_field(&pen, STYLE_TITLE, block->partition > 1 ? " QUEUES BY PARTITION" : "PART",
			  block->partitions, false);
	pen_field(&pen, STYLE_TITLE,
		  block->sparkline < TITLED_SPARKLINE ? "HISTORY" : "BUSY HISTORY",
		  block->sparkline, false);
}

static double compute_fraction(struct opt_int part, struct opt_int whole)
{
	return part.known && whole.value > 0 ? (double)part.value / (double)whole.value : NAN;
}

static void draw_partition(const struct gpu *gpu, int cells, struct pen *pen)
{
	struct opt_int queues = gpu->compute_queues;
	enum style style = queues.value ? STYLE_STRONG : STYLE_FAINT;
	char text[24] = COLUMN_UNKNOWN;

	if (cells == ROOMY_PARTITION) {
		pen_format(pen, STYLE_ACCENT, "%3d ", gpu->index);
		chart_meter(pen, STYLE_GOOD,
			    compute_fraction(gpu->vram_used_bytes, gpu->vram_total_bytes),
			    PARTITION_METER);
	}
	if (queues.known)
		text_format(text, sizeof(text), "%" PRId64, queues.value);
	if (canvas_text_width(text) > MAX(MIN(cells, PLAIN_PARTITION) - 1, 1))
		text_format(text, sizeof(text), "+");
	if (cells == ROOMY_PARTITION)
		pen_repeat(pen, STYLE_PLAIN, " ", 1);
	pen_field(pen, gpu->oversubscribed.value ? STYLE_ERROR : style, text,
		  cells == ROOMY_PARTITION ? PLAIN_PARTITION - 1 : cells, cells != ROOMY_PARTITION);
}

static void draw_card(const struct console *console, const struct gpu_row *row,
		      const struct gpu_block *block, struct pen pen)
{
	const struct history *history = &console->history;
	const struct history_series *series = history_gpu(history, row, GPU_SENSOR_BUSY);
	double busy = compute_fraction(row->gpu.busy_percent, known_int(100));
	double values[HISTORY_BINS];
	struct column_field field;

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
		column_get(column, row, &field);
		pen_field(&pen, field.style, field.text, block->widths[i],
			  column->flags & COLUMN_RIGHT);
		pen_repeat(&pen, STYLE_PLAIN, " ", 1);
	}
	gpu_demand_draw(&console->rows, row, block->users, &pen);
	for (int i = 1; block->partition && i <= row->partitions; i++)
		draw_partition(&row[i].gpu, block->partition, &pen);
	pen_repeat(&pen, STYLE_PLAIN, " ", block->partitions - block->partition * row->partitions);
	for (int age = 0; age < block->sparkline; age++)
		values[age] = history_value(history, series, age);
	chart_sparkline(&pen, STYLE_ACCENT, values, block->sparkline, 100);
}

/*
 * Draws the panel when the cards cannot have a line each. It shows each card's number and load, or
 * only a bar for each card's load.
 */
static void draw_dense(const struct rows *rows, struct canvas *canvas, struct rect area)
{
	struct pen pen = pen_at(canvas, area, 0);
	int row = 0, indent = (int)sizeof(" BUSY");
	bool is_labelled = count_cards(rows) <= (area.width - indent) / DENSE_CARD * area.height;
	struct column_field busy;

	pen_field(&pen, STYLE_TITLE, " BUSY", indent, false);
	for_each(card, rows->gpus, rows->gpu_count) {
		double share = compute_fraction(card->gpu.busy_percent, known_int(100));

		if (card->is_partition)
			continue;
		if (pen_room(&pen) < (is_labelled ? DENSE_CARD : 1))
			pen = pen_at(canvas, canvas_inset(area, indent, 0), ++row);
		column_get(&gpu_columns.columns[BUSY_COLUMN], card, &busy);
		if (is_labelled) {
			pen_format(&pen, STYLE_ACCENT, "%3d ", card->gpu.index);
			pen_field(&pen, busy.style, busy.text, DENSE_CARD - 4, false);
		} else if (busy.known) {
			chart_sparkline(&pen, STYLE_ACCENT, &share, 1, 1);
		} else {
			pen_text(&pen, busy.style, busy.text);
		}
	}
}

static void draw_gpus_panel(struct console *console, struct canvas *canvas, struct rect area)
{
	int count = count_cards(&console->rows), rows = MAX(area.height - 1, 1), i = 0;
	int blocks = MAX(MIN((count + rows - 1) / rows, area.width / NARROWEST_BLOCK), 1);

	if (count > rows * blocks) {
		draw_dense(&console->rows, canvas, area);
		return;
	}
	struct gpu_block block = plan_block(&console->rows, area.width / blocks);

	for_each(card, console->rows.gpus, console->rows.gpu_count) {
		struct rect place = { area.x + i / rows * (area.width / blocks), area.y,
				      area.width / blocks, area.height };

		if (card->is_partition)
			continue;
		if (i % rows == 0 && area.height > 1)
			draw_heading(&block, pen_at(canvas, place, 0));
		draw_card(console, card, &block,
			  pen_at(canvas, place, area.height - rows + i++ % rows));
	}
}

const struct panel gpus_panel = { .measure = measure_gpus_panel,
				  .draw = draw_gpus_panel,
				  .priority = 4 };
