/* Tests how the layout divides the screen's rows, for fixed and for random sets of panels. */
#include "qos/memory.h"
#include "support/unit.h"
#include "widgets/layout.h"

static unsigned short seed[3] = { 2, 7, 1 };

static int random_below(int limit)
{
	return (int)(nrand48(seed) % limit);
}

static size_t make_slots(struct layout_slot slots[LAYOUT_MAX_SLOTS])
{
	size_t count = 1 + (size_t)random_below(LAYOUT_MAX_SLOTS);

	for_each(slot, slots, count) {
		*slot = (struct layout_slot){ .priority = random_below(4),
					      .fills = !random_below(8) };
		for (int tier = 0; tier < TIER_COUNT; tier++)
			slot->request.rows[tier] = random_below(4) ? random_below(3 + 4 * tier) : 0;
	}
	return count;
}

/*
 * Returns the height that a slot asks for up to a tier. A smaller, later tier asks for nothing
 * more.
 */
static int count_requested_rows(const struct layout_slot *slot, int last_tier)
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
				slots[i].fills ? area.height
					       : count_requested_rows(&slots[i], TIER_COUNT - 1));
		y += places[i].height;
		wanted += count_requested_rows(&slots[i], TIER_COUNT - 1);
		is_filled |= slots[i].fills;
	}
	assert_int_equal(y - area.y, is_filled ? area.height : MIN(wanted, area.height));
}

/*
 * While one panel lacks rows of some tier, no panel may have rows of a later tier, and no panel of
 * a lower priority may have rows of that tier.
 */
static void check_fairness(const struct layout_slot *slots, size_t count, const struct rect *places)
{
	for (size_t needy = 0; needy < count; needy++) {
		for (int tier = 0; tier < TIER_COUNT; tier++) {
			if (places[needy].height >= count_requested_rows(&slots[needy], tier))
				continue;
			for (size_t i = 0; i < count; i++) {
				bool is_lesser = slots[i].priority < slots[needy].priority;

				assert_true(places[i].height <=
					    count_requested_rows(&slots[i], tier - is_lesser));
			}
		}
	}
}

TEST(any_panels_tile_the_area_tier_by_tier_and_never_shrink_as_it_grows)
{
	for (int round = 0; round < 2000; round++) {
		struct layout_slot slots[LAYOUT_MAX_SLOTS] = { 0 };
		struct rect places[LAYOUT_MAX_SLOTS], taller[LAYOUT_MAX_SLOTS];
		struct rect area = { random_below(5), random_below(5), random_below(200),
				     random_below(120) };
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

TEST(panels_tile_every_height)
{
	const struct layout_slot slots[] = {
		{ { { 1 } }, 9, false },
		{ { { 2, 9, 40 } }, 7, true },
		{ { { 1, 5, 0, 18 } }, 3, false },
		{ { { 1 } }, 8, false },
	};
	struct rect places[ARRAY_SIZE(slots)];

	for (int height = 0; height < 300; height++) {
		int y = 0;

		layout_stack(slots, ARRAY_SIZE(slots), (struct rect){ 0, 0, 80, height }, places);
		for_each(place, places, ARRAY_SIZE(places)) {
			assert_int_equal(place->y, y);
			assert_true(place->height >= 0);
			y += place->height;
		}
		assert_int_equal(y, height);
		assert_int_equal(places[3].height, height >= 2);
		assert_int_equal(places[2].height >= 5, height >= 16);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(panels_tile_every_height),
		cmocka_unit_test(
			any_panels_tile_the_area_tier_by_tier_and_never_shrink_as_it_grows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
