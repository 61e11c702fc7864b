/*
 * The main screen's line about RDMA: the number of queue pairs in each state, and then the ports,
 * with those that are down first. panels/panels.h declares the panel, and views/processes.c lists
 * it.
 */
#include "panels/panels.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "tables/format.h"

static struct height_request measure_rdma_panel(const struct console *console, int width)
{
	(void)width;
	return (struct height_request){ .rows[TIER_LEAST] = console->rows.knows_qps ||
							    console->snapshot->rdma.port_count };
}

static bool is_active(const struct rdma_port *port)
{
	return text_equal(port->state, "ACTIVE");
}

/* Draws the ports that are @active, or those that are not. Returns how many of them did not fit. */
static size_t draw_ports(const struct rdma *rdma, struct pen *pen, bool active)
{
	size_t left_out = 0;

	for_each(port, rdma->ports, rdma->port_count)
		if (is_active(port) == active)
			left_out += !pen_try(pen, active ? STYLE_PLAIN : STYLE_WARNING, "  %s",
					     format_port(port).text);
	return left_out;
}

static void draw_rdma_panel(struct console *console, struct canvas *canvas, struct rect area)
{
	const struct rdma *rdma = &console->snapshot->rdma;
	struct pen pen = pen_at(canvas, area, 0);
	bool has_failed = false;
	int end = pen.end;

	for_each(qp, rdma->qps, rdma->qp_count)
		has_failed |= qp->state == QP_ERR;
	pen_text(&pen, STYLE_TITLE, " RDMA     ");
	pen_text(&pen, has_failed ? STYLE_ERROR : STYLE_PLAIN,
		 console->rows.knows_qps ? format_qp_counts(rdma).text : "QPs " COLUMN_UNKNOWN);
	pen.end = MAX(pen.x, end - (int)sizeof("  +99 ports"));
	size_t left_out = draw_ports(rdma, &pen, false);

	left_out += draw_ports(rdma, &pen, true);
	pen.end = end;
	if (left_out)
		pen_try(&pen, STYLE_FAINT, "  +%zu port%s", left_out, text_plural(left_out));
}

const struct panel rdma_panel = { .measure = measure_rdma_panel,
				  .draw = draw_rdma_panel,
				  .priority = 2 };
