/* Tests which process has which role after a reload has replaced the rules. */
#include "support/unit.h"

#include "monitor/reload_roles.h"

static struct settings with_offline(char **match)
{
	return (struct settings){ .offline = { match, 1 } };
}

static struct roles *open_roles(struct settings settings)
{
	struct source_context context = { .settings = &settings, .root_fd = -1 };
	struct error error;

	return roles_open(&context, false, &error);
}

static bool reload(struct roles *roles, struct settings settings)
{
	struct arena arena = { 0 };
	struct error error;

	reload_roles_keep_pids(roles, &settings, &arena);
	bool is_done = roles_configure(roles, &settings, &error);

	arena_clear(&arena);
	return is_done;
}

static enum role role_of(struct roles *roles, pid_t pid, int64_t start_time)
{
	return roles_decide(roles, &(struct process){ .id = { pid, start_time } }).role;
}

/* On a live node, start-up binds pid:50 to its process in this way. */
TEST(a_pid_that_stays_in_the_file_does_not_pass_to_a_later_process)
{
	char *bound = "pid:50@700", *plain = "pid:50", *later = "pid:50@900";
	struct roles *roles = open_roles(with_offline(&bound));

	assert_true(reload(roles, with_offline(&plain)));
	assert_int_equal(role_of(roles, 50, 700), ROLE_OFFLINE);
	assert_int_equal(role_of(roles, 50, 900), ROLE_NONE);
	assert_true(reload(roles, with_offline(&later)));
	assert_int_equal(role_of(roles, 50, 900), ROLE_OFFLINE);
	roles_close(roles);
}

TEST(inferred_roles_stay_and_a_bad_match_changes_nothing)
{
	char *first = "pid:50@700", *second = "pid:51@700", *bad = "cmd:(";
	struct roles *roles = open_roles(with_offline(&first));

	roles_infer(roles, "the gate", &(struct process_id){ 60, 700 }, 1);
	assert_true(reload(roles, with_offline(&second)));
	assert_false(reload(roles, with_offline(&bad)));
	assert_int_equal(role_of(roles, 50, 700), ROLE_NONE);
	assert_int_equal(role_of(roles, 51, 700), ROLE_OFFLINE);
	assert_int_equal(role_of(roles, 60, 700), ROLE_ONLINE);
	roles_close(roles);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_pid_that_stays_in_the_file_does_not_pass_to_a_later_process),
		cmocka_unit_test(inferred_roles_stay_and_a_bad_match_changes_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
