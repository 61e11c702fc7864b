/* Draws who has a card, for the main screen's panel of GPUs: the processes with most demand on it.
 */
#ifndef PANELS_GPU_DEMAND_H
#define PANELS_GPU_DEMAND_H

#include "tables/rows.h"
#include "widgets/pen.h"

/* Returns the cells that one process takes, as in "41207 100% ". */
int gpu_demand_entry_width(const struct rows *rows);

/* Fills @width cells with as many whole entries as fit. */
void gpu_demand_draw(const struct rows *rows, const struct gpu_row *card, int width,
		     struct pen *pen);

#endif
