#include "widgets/layout.h"

#include "qos/memory.h"

/* Fills @order with the bands' indices, highest priority first. Ties keep their order. */
static void order_by_priority(const struct layout_band *bands, size_t count, size_t *order)
{
	for (size_t i = 0; i < count; i++) {
		size_t at = i;

		for (; at && bands[order[at - 1]].priority < bands[i].priority; at--)
			order[at] = order[at - 1];
		order[at] = i;
	}
}

void layout_stack(const struct layout_band *bands, size_t count, struct rect area,
		  struct rect *places)
{
	size_t order[LAYOUT_MAX_BANDS];
	int heights[LAYOUT_MAX_BANDS] = { 0 };
	int spare = area.height;

	order_by_priority(bands, count, order);
	for (int tier = 0; tier < TIER_COUNT; tier++) {
		for_each(index, order, count) {
			int more = MIN(bands[*index].request.rows[tier] - heights[*index], spare);

			heights[*index] += MAX(more, 0);
			spare -= MAX(more, 0);
		}
	}
	for (size_t i = 0; i < count; i++) {
		if (bands[i].fills) {
			heights[i] += spare;
			spare = 0;
		}
		places[i] = (struct rect){ area.x, area.y, area.width, heights[i] };
		area.y += heights[i];
	}
}
