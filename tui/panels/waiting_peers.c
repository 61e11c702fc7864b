/*
 * The panel that warns of jobs that other nodes are waiting for: jobs with connected RDMA queue
 * pairs whose GPU work is held or stalled. Held jobs come first. panels/panels.h declares the
 * panel, and views/processes.c and views/rdma.c list it.
 */
#include "panels/panels.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "tables/qp_rows.h"

#define MOST_ROWS 4

static bool is_awaited(const struct process_row *row)
{
	return row->job == row && qp_rows_keeps_peers_waiting(row);
}

static struct height_request measure_waiting_peers_panel(const struct console *console, int width)
{
	bool any_held = false;
	int count = 0;

	(void)width;
	for_each(row, console->rows.items, console->rows.count) {
		count += is_awaited(row);
		any_held |= is_awaited(row) && row->held_ranks;
	}
	return (struct height_request){
		.rows[TIER_USEFUL] = any_held,
		.rows[TIER_WHOLE] = MIN(count, MOST_ROWS),
	};
}

static void draw_job(struct pen pen, const struct process_row *row)
{
	int qps = rows_connected_qps(row);

	pen_format(&pen, row->held_ranks ? STYLE_HELD : STYLE_WARNING,
		   " %d is %s with %d connected QP%s: other nodes %s", row->process->id.pid,
		   enum_word(&process_state_names, row->state), qps, text_plural((size_t)qps),
		   row->held_ranks ? "will wait" : "may be waiting");
}

static void draw_waiting_peers_panel(struct console *console, struct canvas *canvas,
				     struct rect area)
{
	int used = 0;

	for (int is_held = 1; is_held >= 0; is_held--)
		for_each(row, console->rows.items, console->rows.count)
			if (is_awaited(row) && (row->held_ranks > 0) == is_held &&
			    used < area.height)
				draw_job(pen_at(canvas, area, used++), row);
}

const struct panel waiting_peers_panel = { .measure = measure_waiting_peers_panel,
					   .draw = draw_waiting_peers_panel,
					   .priority = 5 };
