/*
 * The main screen's list of GPU processes. views/processes.c fills the list; this file sizes and
 * draws it. panels/panels.h declares the panel, and views/processes.c lists it.
 */
#include "panels/panels.h"
#include "qos/memory.h"
#include "tables/format.h"

/* At 80x24 this leaves room for the latency chart beside a hold's verdict and warning. */
#define USEFUL_ROWS 6

/*
 * The height also counts jobs that the filter hides, so that the layout stays still while the user
 * types a filter.
 */
static struct height_request measure_processes_panel(const struct console *console, int width)
{
	struct height_request request = panels_measure_list(console_list(console), USEFUL_ROWS);
	int jobs = 0;

	(void)width;
	for_each(row, console->rows.items, console->rows.count)
		jobs += row->job == row;
	request.rows[TIER_USEFUL] = MAX(request.rows[TIER_USEFUL], 1 + MIN(jobs, USEFUL_ROWS));
	request.rows[TIER_ROOMY] = 1 + jobs;
	return request;
}

static void draw_processes_panel(struct console *console, struct canvas *canvas, struct rect area)
{
	list_draw(console_list(console), canvas, area, true,
		  format_empty_list(console->snapshot, "No GPU processes were found."));
}

const struct panel processes_panel = { .measure = measure_processes_panel,
				       .draw = draw_processes_panel,
				       .priority = 7,
				       .fills = true };
