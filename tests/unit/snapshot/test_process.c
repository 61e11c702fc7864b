/* Tests the rule that groups processes into jobs: qos/process.h. */
#include "support/unit.h"

#include "qos/process.h"

TEST(a_job_is_one_process_or_the_ranks_of_one_launcher)
{
	struct process alone = { .id.pid = 10 }, also_alone = { .id.pid = 11 };
	struct process rank = { .id.pid = 21, .launcher_pid = known_int(20) };
	struct process sibling = { .id.pid = 22, .launcher_pid = known_int(20) };
	struct process stranger = { .id.pid = 31, .launcher_pid = known_int(30) };

	assert_true(process_in_same_job(&alone, &(struct process){ .id.pid = 10 }));
	assert_true(process_in_same_job(&rank, &sibling));
	assert_false(process_in_same_job(&alone, &also_alone));
	assert_false(process_in_same_job(&alone, &rank));
	assert_false(process_in_same_job(&rank, &stranger));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_job_is_one_process_or_the_ranks_of_one_launcher),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
