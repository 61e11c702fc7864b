/* Tests how long the governor leaves a job alone after slow or failed toggles. */
#include "control/governor/backoff.h"
#include "qos/clock.h"
#include "support/unit.h"

#define MS NS_PER_MS
#define S NS_PER_S

TEST(only_repeated_failures_back_off_and_the_pause_is_bounded)
{
	struct backoff backoff = { 0 };

	for (int i = 0; i < 10; i++) {
		assert_int_equal(backoff_toggle(&backoff, S), 0);
		assert_int_equal(backoff_toggle(&backoff, MS), 0);
		assert_int_equal(backoff_toggle(&backoff, MS), 0);
	}
	/* Toggles that are slow in only one direction still add up to three strikes. */
	for (int i = 0; i < 2; i++)
		assert_int_equal(backoff_toggle(&backoff, S) + backoff_toggle(&backoff, MS), 0);
	assert_int_equal(backoff_toggle(&backoff, S), 10 * S);
	assert_int_equal(backoff_fail(&backoff), 20 * S);
	for (int i = 0; i < 100; i++)
		assert_in_range(backoff_fail(&backoff), 40 * S, 320 * S);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_repeated_failures_back_off_and_the_pause_is_bounded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
