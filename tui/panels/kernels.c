/*
 * The Process view's panel of the kernels that take the process's time, the largest first.
 * panels/panels.h declares the panel, and views/process.c lists it.
 */
#include "panels/panels.h"
#include "qos/memory.h"
#include "tables/columns.h"
#include "tables/format.h"
#include "widgets/chart.h"

#define USEFUL_KERNELS 3
#define ROOMY_KERNELS 12
#define METER_CELLS 10

static struct height_request measure_kernels_panel(const struct console *console, int width)
{
	const struct process_row *row = console_target(console);
	int count = row ? (int)MIN(row->process->kernel_count, ROOMY_KERNELS) : 0;

	(void)width;
	if (!row)
		return (struct height_request){ 0 };
	return (struct height_request){ .rows[TIER_USEFUL] = 1 + MIN(count, USEFUL_KERNELS),
					.rows[TIER_ROOMY] = 1 + count };
}

static void draw_title(const struct console *console, const struct process_row *row, size_t shown,
		       struct pen pen)
{
	const struct source_status *names = snapshot_source(console->snapshot, "kernel-names");
	struct column_field demand = { .text = COLUMN_UNKNOWN }, share = demand;
	size_t count = row->process->kernel_count;

	columns_process_demand(row, &demand);
	columns_process_share(row, &share);
	pen_text(&pen, STYLE_TITLE,
		 count ? " Kernels, by time at the head of a queue" : " No kernels seen");
	pen_format(&pen, STYLE_PLAIN, "  demand %s  share %s ", demand.text, share.text);
	if (names && names->state != SOURCE_OK)
		pen_try(&pen, STYLE_WARNING, " no names: i ");
	if (shown < count)
		pen_try(&pen, STYLE_FAINT, " %zu more ", count - shown);
	pen_rule(&pen);
}

static void draw_kernels_panel(struct console *console, struct canvas *canvas, struct rect area)
{
	const struct process_row *row = console_target(console);
	size_t shown = MIN(row->process->kernel_count, (size_t)area.height - 1);
	int line = 0;

	draw_title(console, row, shown, pen_at(canvas, area, line++));
	for_each(kernel, row->process->kernels, shown) {
		struct pen pen = pen_at(canvas, area, line++);

		pen_format(&pen, STYLE_STRONG, " %3.0f%% ", kernel->percent);
		chart_meter(&pen, STYLE_ACCENT, kernel->percent / 100, METER_CELLS);
		if (kernel->name)
			pen_format(&pen, STYLE_PLAIN, " %s", kernel->name);
		else
			pen_text(&pen, STYLE_FAINT, " ? (recorded without --kernels)");
	}
}

const struct panel kernels_panel = { .measure = measure_kernels_panel,
				     .draw = draw_kernels_panel,
				     .priority = 6 };
