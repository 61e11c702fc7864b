/*
 * Divides the screen's rows among the panels of a view. Each panel asks for a height at each of
 * four tiers, and the tiers are granted in turn until the rows run out. This file only computes
 * rectangles; panels/panels.c draws in them.
 */
#ifndef WIDGETS_LAYOUT_H
#define WIDGETS_LAYOUT_H

#include "widgets/canvas.h"

/* A layout has at most this many bands, so a view has at most this many panels. */
#define LAYOUT_MAX_BANDS 16

/* Every panel gets its rows of one tier before any gets those of the next. */
enum layout_tier {
	TIER_LEAST,  /* enough to show anything */
	TIER_USEFUL, /* enough to work with */
	TIER_WHOLE,  /* enough to show all of the contents */
	TIER_ROOMY,  /* enough for extras, such as a taller chart */
	TIER_COUNT
};

struct height_request {
	/*
	 * Each is a total height. A tier that is left out, or that asks for no more than an earlier
	 * one, adds nothing.
	 */
	int rows[TIER_COUNT];
};

/* A band is one panel's entry in the layout. */
struct layout_band {
	struct height_request request;
	int priority; /* within a tier, the highest gets its rows first */
	/* Only the first band that sets this gets the rows that are left after the last tier. */
	bool fills;
};

/*
 * Stacks the bands from the top of @area down, and sets places[i] to the rectangle of bands[i].
 * @count must not exceed LAYOUT_MAX_BANDS, which is not checked. If the rows run out, a band may
 * get fewer than it asked for at TIER_LEAST, or a height of 0.
 */
void layout_stack(const struct layout_band *bands, size_t count, struct rect area,
		  struct rect *places);

#endif
