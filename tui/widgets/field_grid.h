/* One item's columns as a grid of names and values. Those that are unknown are left out. */
#ifndef WIDGETS_FIELD_GRID_H
#define WIDGETS_FIELD_GRID_H

#include "widgets/canvas.h"
#include "widgets/column.h"

struct facts {
	const struct column_table *table;
	const void *item;
	const void *before; /* if not NULL, what differs from this item is marked */
	const int *widths;  /* if not NULL, the columns that have a width here are left out too */
};

int facts_height(const struct facts *facts, int width);
void facts_draw(const struct facts *facts, struct canvas *canvas, struct rect area);

#endif
