/* Tests parsing /proc/PID/stat: base/procfs.h. */
#include "support/unit.h"

#include "base/procfs.h"

TEST(a_process_name_cannot_forge_its_stat_fields)
{
	struct procfs_stat stat;

	assert_true(procfs_parse_stat(
		"77 (a) R 1 (b) S 42 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 9001 20", &stat));
	assert_string_equal(stat.name, "a) R 1 (b");
	assert_int_equal(stat.state, 'S');
	assert_int_equal(stat.parent, 42);
	assert_int_equal(stat.id.start_time, 9001);
	assert_false(procfs_parse_stat("77 (cut) S 42 3", &stat));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_process_name_cannot_forge_its_stat_fields),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
