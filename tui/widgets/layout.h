/*
 * Divides the screen's rows among the panels of a view. Each panel asks for a height at each of
 * four tiers, and the tiers are granted in turn until the rows run out. This file only computes
 * rectangles; panels/panels.c draws in them.
 */
#ifndef WIDGETS_LAYOUT_H
#define WIDGETS_LAYOUT_H

#include "widgets/canvas.h"

#define LAYOUT_MAX_SLOTS 16

/* Every panel gets its rows of one tier before any gets those of the next. */
enum layout_tier {
	TIER_LEAST,  /* enough to show anything */
	TIER_USEFUL, /* enough to work with */
	TIER_WHOLE,  /* enough to show all of the contents */
	TIER_ROOMY,  /* more that it can use, such as a taller chart */
	TIER_COUNT
};

struct height_request {
	/* Each is a total height. A tier that asks for no more than an earlier one adds nothing. */
	int rows[TIER_COUNT];
};

/* A slot is one panel's entry in the layout. */
struct layout_slot {
	struct height_request request;
	int priority; /* within a tier, the highest gets its rows first */
	bool fills;   /* it also gets the rows that are left over */
};

/*
 * Stacks the slots from the top of @area down, and sets places[i] to the rectangle of slots[i]. A
 * slot that gets no room has a height of 0.
 */
void layout_stack(const struct layout_slot *slots, size_t count, struct rect area,
		  struct rect *places);

#endif
