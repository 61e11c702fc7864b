/* A queue's decoded descriptor, as a grid of the fields that it has. */
#include "console/columns.h"
#include "console/words.h"
#include "panels/panels.h"
#include "qos/memory.h"

#define FIELD_CELLS 26
#define ROWS_FOR_A_REASON 3

static int fields_per_row(int width)
{
	return MAX((width - 1) / FIELD_CELLS, 1);
}

struct layout_wish mqd_wish(const struct queue *queue, int width)
{
	int across = fields_per_row(width), count = 0;
	struct field field;

	if (!queue || !queue->mqd)
		return (struct layout_wish){ { queue != NULL, queue ? ROWS_FOR_A_REASON : 0 } };
	for_each(column, mqd_columns.columns, mqd_columns.count) {
		column_get(column, queue->mqd, &field);
		count += field.known;
	}
	return (struct layout_wish){ { 1, 1 + (count + across - 1) / across } };
}

static void draw_fields(const struct mqd *mqd, struct canvas *canvas, struct rect area)
{
	int across = fields_per_row(area.width), index = 0;
	struct field field;

	for_each(column, mqd_columns.columns, mqd_columns.count) {
		struct rect place = canvas_inset(area, 1 + index % across * FIELD_CELLS, 0);

		column_get(column, mqd, &field);
		if (!field.known)
			continue;
		place.width = MIN(place.width, FIELD_CELLS - 1);
		struct pen pen = pen_at(canvas, place, index++ / across);

		pen_format(&pen, STYLE_FAINT, "%s ", column->title);
		pen_text(&pen, STYLE_PLAIN, field.text);
	}
}

void mqd_draw(const struct snapshot *snapshot, const struct queue *queue, struct canvas *canvas,
	      struct rect area)
{
	const struct source_status *source = snapshot_source(snapshot, "mqds");
	struct pen pen = pen_at(canvas, area, 0);

	pen_text(&pen, STYLE_TITLE, " MQD  ");
	if (queue->mqd) {
		pen_format(&pen, STYLE_PLAIN, "saved state, read %s ago%s",
			   units_stopwatch(queue->mqd->age_ms).text,
			   queue->mqd->layout ? "" : "; its layout is not known");
		draw_fields(queue->mqd, canvas, canvas_inset(area, 0, 1));
	} else {
		pen_text(&pen, STYLE_PLAIN, "unknown");
		pen_paragraph(canvas, canvas_inset(area, 1, 1), STYLE_WARNING,
			      source && source->reason ? source->reason : "not read yet");
	}
	pen_rule(&pen);
}
