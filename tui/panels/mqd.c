/*
 * Draws a queue's MQD (the descriptor in which the firmware saves its state) as a grid of decoded
 * fields, or the reason why it could not be read. The Process and MQD views use it. panels/panels.h
 * declares this file's functions.
 */
#include "panels/panels.h"
#include "tables/columns.h"
#include "tables/format.h"
#include "widgets/field_grid.h"

#define ROWS_FOR_A_REASON 3

struct height_request mqd_measure(const struct queue *queue, int width)
{
	if (!queue || !queue->mqd)
		return (struct height_request){
			.rows[TIER_LEAST] = queue != NULL,
			.rows[TIER_USEFUL] = queue ? ROWS_FOR_A_REASON : 0,
		};
	struct field_grid grid = { .table = &mqd_columns, .item = queue->mqd };

	return (struct height_request){
		.rows[TIER_LEAST] = 1,
		.rows[TIER_USEFUL] = 1 + field_grid_height(&grid, width),
	};
}

void mqd_draw_age(struct pen *pen, const struct mqd *mqd)
{
	pen_format(pen, STYLE_PLAIN, "saved state, read %s ago", units_stopwatch(mqd->age_ms).text);
	if (!mqd->layout)
		pen_text(pen, STYLE_WARNING, "; its layout is not known");
}

void mqd_draw(const struct snapshot *snapshot, const struct queue *queue, struct canvas *canvas,
	      struct rect area)
{
	struct pen pen = pen_at(canvas, area, 0);

	pen_text(&pen, STYLE_TITLE, " MQD  ");
	if (queue->mqd) {
		mqd_draw_age(&pen, queue->mqd);
		field_grid_draw(&(struct field_grid){ .table = &mqd_columns, .item = queue->mqd },
				canvas, canvas_inset(area, 0, 1));
	} else {
		pen_text(&pen, STYLE_PLAIN, "unknown");
		pen_paragraph(canvas, canvas_inset(area, 1, 1), STYLE_WARNING,
			      format_source_reason(snapshot, "mqds"));
	}
	pen_rule(&pen);
}
