/* Tests which parent processes count as the launcher of a job. */
#include "node/process/launchers.h"
#include "support/unit.h"

static bool is_launcher(const char *name, const char *command)
{
	struct ancestor parent = { .id.pid = 7, .name = name, .command = command };

	return launchers_find(&(struct process){ .ancestors = &parent, .ancestor_count = 1 }).known;
}

TEST(only_known_programs_count_as_launchers)
{
	assert_true(is_launcher("pt_elastic", NULL));
	assert_true(is_launcher("prterun", "prterun -n 8 ./train"));
	assert_true(
		is_launcher("python3", "/opt/env/bin/python3 -u /opt/env/bin/torchrun train.py"));
	assert_true(is_launcher("python", "python -W ignore -m torch.distributed.run train.py"));
	assert_true(is_launcher("slurmstepd", "slurmstepd: [8812.0]"));
	assert_false(is_launcher("slurmstepd", "slurmstepd: [8812.batch]"));
	assert_false(is_launcher("bash", "bash -c torchrun train.py"));
	assert_false(is_launcher("python", "python sweep.py --with torchrun"));
	assert_false(is_launcher("python", "python -c torchrun"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_known_programs_count_as_launchers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
