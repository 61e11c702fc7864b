/* Tests what `selftest` concludes from its samples of a read index. */
#include "support/unit.h"
#include "tools/selftest/steps.h"

static void assert_finding(struct kmt_index_samples samples, enum check_state state,
			   const char *words)
{
	struct finding finding = read_index_check_samples(&samples);

	assert_int_equal(finding.state, state);
	assert_contains(finding.text, words);
}

TEST(a_few_stray_samples_decide_nothing)
{
	assert_finding((struct kmt_index_samples){ .exact = 90, .early = 5, .late = 5 }, CHECK_OK,
		       "at completion");
	assert_finding((struct kmt_index_samples){ .early = 9 }, CHECK_UNKNOWN, "too soon");
}

TEST(a_late_index_is_harmless_only_if_ended_packets_are_marked)
{
	assert_finding((struct kmt_index_samples){ .exact = 50, .late = 50 }, CHECK_OK, "late");
	assert_finding((struct kmt_index_samples){ .exact = 50, .late_and_unmarked = 50 },
		       CHECK_WARNING, "not marked");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_few_stray_samples_decide_nothing),
		cmocka_unit_test(a_late_index_is_harmless_only_if_ended_packets_are_marked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
