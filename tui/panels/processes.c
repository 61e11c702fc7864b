#include "panels/panels.h"
#include "qos/memory.h"
#include "tables/format.h"

#define USEFUL_ROWS 8

/* Sized for the jobs that the filter hides too, so that typing one moves nothing. */
static struct height_request wish(const struct console *console, int width)
{
	struct height_request wish = panels_measure_list(console_list(console), USEFUL_ROWS);
	int jobs = 0;

	(void)width;
	for_each(row, console->rows.items, console->rows.count)
		jobs += row->job == row;
	wish.rows[TIER_USEFUL] = MAX(wish.rows[TIER_USEFUL], 1 + MIN(jobs, USEFUL_ROWS));
	wish.rows[TIER_ROOMY] = 1 + (int)console->rows.count;
	return wish;
}

static void draw(struct console *console, struct canvas *canvas, struct rect area)
{
	list_draw(console_list(console), canvas, area, true,
		  format_empty_list(console->snapshot, "No GPU processes were found."));
}

const struct panel processes_panel = { wish, draw, .priority = 7, .fills = true };
