/* Tests how the layout divides the screen's rows, for fixed and for random sets of panels. */
#include "qos/memory.h"
#include "support/unit.h"
#include "widgets/layout.h"

static unsigned short seed[3] = { 2, 7, 1 };

static int random_below(int limit)
{
	return (int)(nrand48(seed) % limit);
}

static size_t make_bands(struct layout_band bands[LAYOUT_MAX_BANDS])
{
	size_t count = 1 + (size_t)random_below(LAYOUT_MAX_BANDS);

	for_each(band, bands, count) {
		*band = (struct layout_band){ .priority = random_below(4),
					      .fills = !random_below(8) };
		for (int tier = 0; tier < TIER_COUNT; tier++)
			band->request.rows[tier] = random_below(4) ? random_below(3 + 4 * tier) : 0;
	}
	return count;
}

/*
 * Returns the height that a band asks for up to a tier. A smaller, later tier asks for nothing
 * more.
 */
static int count_requested_rows(const struct layout_band *band, int last_tier)
{
	int rows = 0;

	for (int tier = 0; tier <= last_tier; tier++)
		rows = MAX(rows, band->request.rows[tier]);
	return rows;
}

static void check_tiling(const struct layout_band *bands, size_t count, struct rect area,
			 const struct rect *places)
{
	int y = area.y, wanted = 0;
	bool is_filled = false;

	for (size_t i = 0; i < count; i++) {
		assert_true(places[i].x == area.x && places[i].width == area.width);
		assert_int_equal(places[i].y, y);
		assert_in_range(places[i].height, 0,
				bands[i].fills ? area.height
					       : count_requested_rows(&bands[i], TIER_COUNT - 1));
		y += places[i].height;
		wanted += count_requested_rows(&bands[i], TIER_COUNT - 1);
		is_filled |= bands[i].fills;
	}
	assert_int_equal(y - area.y, is_filled ? area.height : MIN(wanted, area.height));
}

/*
 * While one panel lacks rows of some tier, no panel may have rows of a later tier, and no panel of
 * a lower priority may have rows of that tier.
 */
static void check_fairness(const struct layout_band *bands, size_t count, const struct rect *places)
{
	for (size_t needy = 0; needy < count; needy++) {
		for (int tier = 0; tier < TIER_COUNT; tier++) {
			if (places[needy].height >= count_requested_rows(&bands[needy], tier))
				continue;
			for (size_t i = 0; i < count; i++) {
				bool is_lesser = bands[i].priority < bands[needy].priority;

				assert_true(places[i].height <=
					    count_requested_rows(&bands[i], tier - is_lesser));
			}
		}
	}
}

TEST(any_panels_tile_the_area_tier_by_tier_and_never_shrink_as_it_grows)
{
	for (int round = 0; round < 2000; round++) {
		struct layout_band bands[LAYOUT_MAX_BANDS] = { 0 };
		struct rect places[LAYOUT_MAX_BANDS], taller[LAYOUT_MAX_BANDS];
		struct rect area = { random_below(5), random_below(5), random_below(200),
				     random_below(120) };
		size_t count = make_bands(bands);

		layout_stack(bands, count, area, places);
		check_tiling(bands, count, area, places);
		check_fairness(bands, count, places);
		area.height++;
		layout_stack(bands, count, area, taller);
		for (size_t i = 0; i < count; i++)
			assert_in_range(taller[i].height - places[i].height, 0, 1);
	}
}

TEST(panels_tile_every_height)
{
	const struct layout_band bands[] = {
		{ .request.rows = { [TIER_LEAST] = 1 }, .priority = 9 },
		{ .request.rows = { [TIER_LEAST] = 2, [TIER_USEFUL] = 9, [TIER_WHOLE] = 40 },
		  .priority = 7,
		  .fills = true },
		{ .request.rows = { [TIER_LEAST] = 1, [TIER_USEFUL] = 5, [TIER_ROOMY] = 18 },
		  .priority = 3 },
		{ .request.rows = { [TIER_LEAST] = 1 }, .priority = 8 },
	};
	struct rect places[ARRAY_SIZE(bands)];

	for (int height = 0; height < 300; height++) {
		int y = 0;

		layout_stack(bands, ARRAY_SIZE(bands), (struct rect){ 0, 0, 80, height }, places);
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
