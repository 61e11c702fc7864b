#include "widgets/field_grid.h"

#include <string.h>

#include "qos/memory.h"
#include "widgets/pen.h"

#define FACT_CELLS 26

static int facts_per_row(int width)
{
	return MAX((width - 1) / FACT_CELLS, 1);
}

static bool get_fact(const struct facts *facts, size_t index, struct field *field)
{
	if (facts->widths && facts->widths[index])
		return false;
	column_get(&facts->table->columns[index], facts->item, field);
	return field->known && strcmp(field->text, COLUMN_NONE) != 0;
}

int facts_height(const struct facts *facts, int width)
{
	int across = facts_per_row(width), count = 0;
	struct field field;

	for (size_t i = 0; i < facts->table->count; i++)
		count += get_fact(facts, i, &field);
	return (count + across - 1) / across;
}

void facts_draw(const struct facts *facts, struct canvas *canvas, struct rect area)
{
	int across = facts_per_row(area.width), shown = 0;
	struct field field, earlier;

	for (size_t i = 0; i < facts->table->count; i++) {
		const struct column *column = &facts->table->columns[i];
		struct rect place = canvas_inset(area, 1 + shown % across * FACT_CELLS, 0);

		if (!get_fact(facts, i, &field))
			continue;
		column_get(column, facts->before ? facts->before : facts->item, &earlier);
		place.width = MIN(place.width, FACT_CELLS - 1);
		struct pen pen = pen_at(canvas, place, shown++ / across);

		pen_format(&pen, STYLE_FAINT, "%s ", column->title);
		pen_text(&pen, strcmp(field.text, earlier.text) != 0 ? STYLE_BADGE : field.style,
			 field.text);
	}
}
