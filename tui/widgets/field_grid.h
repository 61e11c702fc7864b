/*
 * Draws the columns of a single item as a grid of "NAME value" pairs, for the detail panels. Fields
 * that are unknown or "-" are left out.
 */
#ifndef WIDGETS_FIELD_GRID_H
#define WIDGETS_FIELD_GRID_H

#include "widgets/canvas.h"
#include "widgets/column.h"

struct field_grid {
	const struct column_table *table;
	const void *item;
	const void *before; /* an earlier @item, or NULL; fields that differ are highlighted */
	/* A list's column widths, or NULL; the columns shown there are left out. */
	const int *widths;
};

/* Returns the number of rows that the grid needs in an area of @width cells. */
int field_grid_height(const struct field_grid *grid, int width);
void field_grid_draw(const struct field_grid *grid, struct canvas *canvas, struct rect area);

#endif
