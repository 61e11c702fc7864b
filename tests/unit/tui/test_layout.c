/* The sharing of rows, for random panels on screens of random heights. */
#include "qos/memory.h"
#include "support/unit.h"
#include "widgets/layout.h"

static unsigned short seed[3] = { 2, 7, 1 };

static int below(int limit)
{
	return (int)(nrand48(seed) % limit);
}

static size_t make_slots(struct layout_slot slots[LAYOUT_MAX_SLOTS])
{
	size_t count = 1 + (size_t)below(LAYOUT_MAX_SLOTS);

	for_each(slot, slots, count) {
		*slot = (struct layout_slot){ .priority = below(4), .fills = !below(8) };
		for (int tier = 0; tier < TIER_COUNT; tier++)
			slot->request.rows[tier] = below(4) ? below(3 + 4 * tier) : 0;
	}
	return count;
}

/* A tier that is left out, or is smaller than an earlier one, asks for no more. */
static int wished(const struct layout_slot *slot, int last_tier)
{
	int rows = 0;

	for (int tier = 0; tier <= last_tier; tier++)
		rows = MAX(rows, slot->request.rows[tier]);
	return rows;
}

static void check_tiling(const struct layout_slot *slots, size_t count, struct rect area,
			 const struct rect *places)
{
	int y = area.y, wanted = 0;
	bool is_filled = false;

	for (size_t i = 0; i < count; i++) {
		assert_true(places[i].x == area.x && places[i].width == area.width);
		assert_int_equal(places[i].y, y);
		assert_in_range(places[i].height, 0,
				slots[i].fills ? area.height : wished(&slots[i], TIER_COUNT - 1));
		y += places[i].height;
		wanted += wished(&slots[i], TIER_COUNT - 1);
		is_filled |= slots[i].fills;
	}
	assert_int_equal(y - area.y, is_filled ? area.height : MIN(wanted, area.height));
}

/* While one panel lacks rows of a tier, none has more than that tier, and lesser ones have less. */
static void check_fairness(const struct layout_slot *slots, size_t count, const struct rect *places)
{
	for (size_t needy = 0; needy < count; needy++) {
		for (int tier = 0; tier < TIER_COUNT; tier++) {
			if (places[needy].height >= wished(&slots[needy], tier))
				continue;
			for (size_t i = 0; i < count; i++) {
				bool is_lesser = slots[i].priority < slots[needy].priority;

				assert_true(places[i].height <=
					    wished(&slots[i], tier - is_lesser));
			}
		}
	}
}

TEST(any_panels_tile_the_area_tier_by_tier_and_never_shrink_as_it_grows)
{
	for (int round = 0; round < 2000; round++) {
		struct layout_slot slots[LAYOUT_MAX_SLOTS] = { 0 };
		struct rect places[LAYOUT_MAX_SLOTS], taller[LAYOUT_MAX_SLOTS];
		struct rect area = { below(5), below(5), below(200), below(120) };
		size_t count = make_slots(slots);

		layout_stack(slots, count, area, places);
		check_tiling(slots, count, area, places);
		check_fairness(slots, count, places);
		area.height++;
		layout_stack(slots, count, area, taller);
		for (size_t i = 0; i < count; i++)
			assert_in_range(taller[i].height - places[i].height, 0, 1);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			any_panels_tile_the_area_tier_by_tier_and_never_shrink_as_it_grows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
