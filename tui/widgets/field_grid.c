#include "widgets/field_grid.h"

#include <string.h>

#include "qos/memory.h"
#include "widgets/pen.h"

#define PAIR_CELLS 26

static int count_pairs_per_row(int width)
{
	return MAX((width - 1) / PAIR_CELLS, 1);
}

/* Fills @field from the column at @index, and returns whether the grid shows it. */
static bool get_shown_field(const struct field_grid *grid, size_t index, struct column_field *field)
{
	if (grid->widths && grid->widths[index])
		return false;
	column_get(&grid->table->columns[index], grid->item, field);
	return field->known && strcmp(field->text, COLUMN_NONE) != 0;
}

int field_grid_height(const struct field_grid *grid, int width)
{
	int across = count_pairs_per_row(width), count = 0;
	struct column_field field;

	for (size_t i = 0; i < grid->table->count; i++)
		count += get_shown_field(grid, i, &field);
	return (count + across - 1) / across;
}

void field_grid_draw(const struct field_grid *grid, struct canvas *canvas, struct rect area)
{
	int across = count_pairs_per_row(area.width), shown = 0;
	struct column_field field, earlier;

	for (size_t i = 0; i < grid->table->count; i++) {
		const struct column *column = &grid->table->columns[i];
		struct rect place = canvas_inset(area, 1 + shown % across * PAIR_CELLS, 0);

		if (!get_shown_field(grid, i, &field))
			continue;
		column_get(column, grid->before ? grid->before : grid->item, &earlier);
		place.width = MIN(place.width, PAIR_CELLS - 1);
		struct pen pen = pen_at(canvas, place, shown++ / across);

		pen_format(&pen, STYLE_FAINT, "%s ", column->title);
		pen_text(&pen, strcmp(field.text, earlier.text) != 0 ? STYLE_BADGE : field.style,
			 field.text);
	}
}
