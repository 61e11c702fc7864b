/* One item's columns as a grid of names and values. Those that are unknown are left out. */
#ifndef WIDGETS_FIELD_GRID_H
#define WIDGETS_FIELD_GRID_H

#include "widgets/canvas.h"
#include "widgets/column.h"

struct field_grid {
	const struct column_table *table;
	const void *item;
	const void *before; /* if not NULL, what differs from this item is marked */
	const int *widths;  /* if not NULL, the columns that have a width here are left out too */
};

int field_grid_height(const struct field_grid *grid, int width);
void field_grid_draw(const struct field_grid *grid, struct canvas *canvas, struct rect area);

#endif
