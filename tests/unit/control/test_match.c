/* Tests the parsing of each kind of MATCH, and which processes it covers. */
#include "control/roles/imitation.h"
#include "control/roles/match.h"
#include "qos/memory.h"
#include "support/unit.h"

static struct ancestor ancestors[] = {
	{ { 20, 200 }, "vllm", "vllm serve chat", "serving", { true, 990 } },
	{ { 1, 1 }, "systemd", "/sbin/init", "root", { true, 0 } },
};
static const struct process worker = {
	.id = { 30, 300 },
	.name = "VLLM::EngineCor",
	.command = "python worker.py",
	.user = "guest",
	.uid = { true, 1001 },
	.cgroup = "/system.slice/slurmstepd.scope/job_12/step_0",
	.job = "slurm:12",
	.ancestors = ancestors,
	.ancestor_count = ARRAY_SIZE(ancestors),
};
static struct error error;

static void check_matches(const char *const *texts, bool expected)
{
	for (; *texts; texts++) {
		struct match *match = match_parse(*texts, -1, &error);

		assert_non_null(match);
		if (match_covers(match, &worker) != expected)
			fail_msg("%s", *texts);
		match_release(match);
	}
}

TEST(every_kind_matches_descendants_too)
{
	check_matches((const char *[]){ "pid:30", "pid:20@200", "PID:20", "name:vl*",
					"name:VLLM::EngineCore", "cmd:work(er)?\\.py",
					"cmd:^vllm serve", "user:guest", "user:990", "user:serving",
					"cgroup:/", "cgroup:/system.slice/", "cgroup:*/job_12",
					"cgroup:job_1?", "job:slurm:*", "job:slurmstepd.scope",
					NULL },
		      true);
	check_matches((const char *[]){ "pid:3", "pid:20@201", "name:vll", "cmd:^serve",
					"user:root", "user:0", "cgroup:/job_12", "cgroup:job_1",
					"job:slurm:1", NULL },
		      false);
}

TEST(a_bad_match_names_the_fix)
{
	static const char *const cases[][2] = {
		{ "vllm", "name:GLOB" },  { "name:", "add what" }, { "pid:0", "pid:4120" },
		{ "pid:1x", "pid:4120" }, { "cmd:(", "grep -E" },  { "job:a\nb", "one line" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_null(match_parse(cases[i][0], -1, &error));
		assert_int_equal(error.status, STATUS_USAGE);
		assert_contains(error.text, cases[i][1]);
	}
}

static void check_imitable(const char *const *texts, bool expected)
{
	const struct system_units units = { (char *[]){ "vllm.service" }, 1 };

	for (; *texts; texts++) {
		struct match *match = match_parse(*texts, -1, &error);
		const char *how = imitation_explain_risk(match, &units);

		if ((how != NULL) != expected || (how && !strstr(how, "; ")))
			fail_msg("%s", *texts);
		match_release(match);
	}
}

TEST(a_match_that_any_user_can_imitate_is_found)
{
	check_imitable((const char *[]){ "name:vllm", "cmd:^vllm", "job:other.service", "job:vllm*",
					 "job:slurm:12", "job:docker:*", "cgroup:vllm.service",
					 "cgroup:system.slice/vllm.service", "cgroup:/",
					 "cgroup:/user.slice", "cgroup:/*/vllm.service",
					 "cgroup:/*.slice/vllm.service",
					 "cgroup:/user.slice/user-*.slice/*/app.slice/a.service",
					 NULL },
		       true);
	check_imitable((const char *[]){ "pid:7", "user:serving", "job:vllm.service",
					 "cgroup:/system.slice/vllm.service",
					 "cgroup:/system.slice/docker-*", "cgroup:/kubepods*/pod1",
					 "cgroup:/user.slice/user-1000.slice/*", NULL },
		       false);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_kind_matches_descendants_too),
		cmocka_unit_test(a_match_that_any_user_can_imitate_is_found),
		cmocka_unit_test(a_bad_match_names_the_fix),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
