/* Shares the screen's rows among panels. Arithmetic only. */
#ifndef WIDGETS_LAYOUT_H
#define WIDGETS_LAYOUT_H

#include "widgets/canvas.h"

#define LAYOUT_MAX_SLOTS 16

/* Every panel gets its rows of one tier before any gets those of the next. */
enum layout_tier {
	TIER_LEAST,
	TIER_USEFUL,
	TIER_WHOLE,
	TIER_ROOMY,
	TIER_COUNT
};

struct height_request {
	int rows[TIER_COUNT]; /* in all, at each tier */
};

struct layout_slot {
	struct height_request request;
	int priority; /* the highest is served first */
	bool fills;   /* takes what nobody wants */
};

/* Stacks the slots in their order. One that gets no room has a height of 0. */
void layout_stack(const struct layout_slot *slots, size_t count, struct rect area,
		  struct rect *places);

#endif
