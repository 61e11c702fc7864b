#include "widgets/layout.h"

#include "qos/memory.h"

/* Fills @order with the slots' indices, highest priority first. Ties keep their order. */
static void order_by_priority(const struct layout_slot *slots, size_t count, size_t *order)
{
	for (size_t i = 0; i < count; i++) {
		size_t at = i;

		for (; at && slots[order[at - 1]].priority < slots[i].priority; at--)
			order[at] = order[at - 1];
		order[at] = i;
	}
}

void layout_stack(const struct layout_slot *slots, size_t count, struct rect area,
		  struct rect *places)
{
	size_t order[LAYOUT_MAX_SLOTS];
	int heights[LAYOUT_MAX_SLOTS] = { 0 };
	int spare = area.height;

	order_by_priority(slots, count, order);
	for (int tier = 0; tier < TIER_COUNT; tier++) {
		for_each(index, order, count) {
			int more = MIN(slots[*index].request.rows[tier] - heights[*index], spare);

			heights[*index] += MAX(more, 0);
			spare -= MAX(more, 0);
		}
	}
	for (size_t i = 0; i < count; i++) {
		if (slots[i].fills) {
			heights[i] += spare;
			spare = 0;
		}
		places[i] = (struct rect){ area.x, area.y, area.width, heights[i] };
		area.y += heights[i];
	}
}
