/*
 * Tests how roles follow from the settings, the configuration file, published rules and inference,
 * on a scratch tree that stands in for the node.
 */
#include <sys/stat.h>
#include <unistd.h>

#include "control/roles/roles.h"
#include "control/roles/shared_rules.h"
#include "qos/memory.h"
#include "snapshot/events.h"
#include "support/scratch_tree.h"
#include "support/unit.h"

#define FOLDER "run/gputop-qos-control"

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

static enum role role_now(struct roles *roles)
{
	assert_true(roles_refresh(roles, &error));
	return roles_decide(roles, &worker).role;
}

TEST(published_roles_count_by_precedence_while_their_writer_lives)
{
	struct settings settings = { 0 };
	struct source_context context = { &settings, .flags = { .publishes_roles = true },
					  .events = events_new(&system_clock, NULL, NULL),
					  .root_fd = scratch_tree_open() };
	struct roles *roles = roles_open(&context, true, &error);

	assert_int_equal(role_now(roles), ROLE_NONE);
	scratch_tree_add_process((struct process_id){ 7, 70 }, 0, "gputop-qos", "", "");
	scratch_tree_write(FOLDER "/7-70.roles", "inferred name:vllm\n");
	assert_int_equal(role_now(roles), ROLE_ONLINE);
	assert_true(roles_set(roles, &worker, ROLE_OFFLINE, &error));
	assert_int_equal(role_now(roles), ROLE_OFFLINE);

	scratch_tree_write(FOLDER "/7-70.roles", "online name:vllm\n");
	assert_int_equal(role_now(roles), ROLE_ONLINE);
	assert_false(roles_set(roles, &worker, ROLE_NONE, &error));
	assert_contains(error.text, "name:vllm, set by gputop-qos 7");

	scratch_tree_write(FOLDER "/7-70.roles", "online colour:red\n");
	assert_false(roles_refresh(roles, &error));
	assert_contains(error.text, "process 7: not a MATCH; quit it");
	scratch_tree_add_process((struct process_id){ 7, 71 }, 0, "successor", "", "");
	assert_int_equal(role_now(roles), ROLE_NONE);

	assert_int_equal(fchmodat(context.root_fd, FOLDER, 0777, 0), 0);
	assert_false(roles_refresh(roles, &error));
	roles_close(roles);
	scratch_tree_close();
	events_free(context.events);
}

TEST(a_console_publishes_until_it_closes)
{
	struct settings settings = { .online = { (char *[]){ "pid:20" }, 1 } };
	struct source_context context = { &settings, .flags = { .publishes_roles = true },
					  .root_fd = scratch_tree_open() };
	struct rules seen = { 0 };

	scratch_tree_write("run/present", "");
	scratch_tree_add_process((struct process_id){ getpid(), 5 }, 0, "gputop-qos", "", "");
	scratch_tree_add_process(ancestors[0].id, 0, "vllm", "", "");
	struct roles *roles = roles_open(&context, true, &error);

	assert_true(shared_rules_read_all(context.root_fd, -1, worker.id, &seen, &error));
	assert_int_equal(seen.count, 1);
	assert_int_equal(seen.items->precedence, PRECEDENCE_ONLINE);
	assert_string_equal(match_text(seen.items->match), "pid:20@200");
	roles_close(roles);
	assert_true(shared_rules_read_all(context.root_fd, -1, worker.id, &seen, &error));
	assert_int_equal(seen.count, 0);
	scratch_tree_close();
}

static size_t count_published(int root_fd)
{
	struct rules seen = { 0 };

	assert_true(shared_rules_read_all(root_fd, -1, worker.id, &seen, &error));
	size_t count = seen.count;

	rules_clear(&seen);
	return count;
}

TEST(each_origin_sets_and_withdraws_its_own_inferences)
{
	struct settings settings = { 0 };
	struct source_context context = { &settings, .flags = { .publishes_roles = true },
					  .root_fd = scratch_tree_open() };

	scratch_tree_write("run/present", "");
	scratch_tree_add_process((struct process_id){ getpid(), 5 }, 0, "gputop-qos", "", "");
	struct roles *roles = roles_open(&context, true, &error);

	roles_infer(roles, "the gate", (struct process_id[]){ { 1, 1 }, { 20, 0 }, { 20, 9 } }, 3);
	assert_int_equal(role_now(roles), ROLE_NONE);
	roles_infer(roles, "the gate", &ancestors[0].id, 1);
	assert_string_equal(roles_decide(roles, &worker).reason, "pid:20, inferred from the gate");
	roles_infer(roles, "a URL", &worker.id, 1);
	roles_infer(roles, "a URL", &worker.id, 1);
	assert_int_equal(count_published(context.root_fd), 2);
	roles_infer(roles, "the gate", NULL, 0);
	assert_int_equal(count_published(context.root_fd), 1);
	assert_int_equal(role_now(roles), ROLE_ONLINE);
	assert_true(roles_set(roles, &worker, ROLE_OFFLINE, &error));
	assert_int_equal(role_now(roles), ROLE_OFFLINE);
	roles_close(roles);
	scratch_tree_close();
}

TEST(the_nodes_file_is_read_afresh_and_a_broken_one_refuses)
{
	static const char *const broken[] = { "\nonline = vllm\n", "\nonlin = name:x\n",
					      "\nonline\n", "\nonline = cmd:a #b\n",
					      "\nonline = name:vllm, name:sglang\n" };
	struct settings settings = { .offline = { (char *[]){ "user:guest" }, 1 } };
	struct source_context context = { &settings,
					  .events = events_new(&system_clock, NULL, NULL),
					  .root_fd = scratch_tree_open() };
	struct roles *roles = roles_open(&context, true, &error);

	assert_int_equal(role_now(roles), ROLE_OFFLINE);
	scratch_tree_write("etc/gputop-qos.conf", "offline = name:x\r\nOnline = name:vllm\r\n");
	assert_int_equal(role_now(roles), ROLE_ONLINE);
	for_each(text, broken, ARRAY_SIZE(broken)) {
		scratch_tree_write("etc/gputop-qos.conf", *text);
		assert_false(roles_refresh(roles, &error));
		assert_int_equal(error.status, STATUS_REFUSED);
		assert_contains(error.text, "/etc/gputop-qos.conf:2: ");
		assert_int_equal(roles_decide(roles, &worker).role, ROLE_ONLINE);
	}
	scratch_tree_write("etc/gputop-qos.conf", "window = 5s\n");
	assert_int_equal(role_now(roles), ROLE_OFFLINE);
	roles_close(roles);
	scratch_tree_close();
	events_free(context.events);
}

TEST(the_version_changes_only_with_the_rules_and_an_old_set_stays_usable)
{
	struct settings settings = { 0 };
	struct source_context context = { &settings, .root_fd = scratch_tree_open() };
	struct roles *roles = roles_open(&context, true, &error);

	scratch_tree_write("etc/gputop-qos.conf", "online = cmd:^vllm\n");
	assert_int_equal(role_now(roles), ROLE_ONLINE);
	struct rule_set *old = roles_current_set(roles);

	assert_int_equal(role_now(roles), ROLE_ONLINE);
	assert_int_equal(roles_version(roles), old->version);
	scratch_tree_write("etc/gputop-qos.conf", "online = cmd:^sglang\n");
	assert_int_equal(role_now(roles), ROLE_NONE);
	assert_true(roles_version(roles) > old->version);
	roles_close(roles);
	assert_int_equal(rule_set_decide(old, &worker).role, ROLE_ONLINE);
	rule_set_release(old);
	scratch_tree_close();
}

TEST(an_abandoned_worker_publishes_nothing_after_the_close)
{
	struct settings settings = { 0 };
	struct source_context context = { &settings, .flags = { .publishes_roles = true },
					  .root_fd = scratch_tree_open() };

	scratch_tree_write("run/present", "");
	scratch_tree_add_process((struct process_id){ getpid(), 5 }, 0, "gputop-qos", "", "");
	struct roles *roles = roles_retain(roles_open(&context, true, &error));

	roles_close(roles);
	roles_infer(roles, "the gate", &worker.id, 1);
	assert_int_equal(count_published(context.root_fd), 0);
	roles_release(roles);
	scratch_tree_close();
}

/* Reading any one of the three sources of rules here would fail, or give the process a role. */
TEST(a_resume_reads_and_matches_no_rule)
{
	struct settings settings = { .online = { (char *[]){ "cmd:(" }, 1 } };
	struct source_context context = { &settings, .flags = { .ignores_roles = true },
					  .root_fd = scratch_tree_open() };

	scratch_tree_write("etc/gputop-qos.conf", "online = not a match\n");
	scratch_tree_add_process((struct process_id){ 7, 70 }, 0, "gputop-qos", "", "");
	scratch_tree_write(FOLDER "/7-70.roles", "online cmd:^vllm\n");
	struct roles *roles = roles_open(&context, true, &error);

	assert_non_null(roles);
	assert_int_equal(role_now(roles), ROLE_NONE);
	roles_close(roles);
	scratch_tree_close();
}

static enum role assign_role(struct roles *roles, struct process process)
{
	struct snapshot draft = { .processes = &process, .process_count = 1 };

	assert_true(roles_refresh(roles, &error));
	roles_assign(roles, &draft);
	return process.role;
}

/* Returns the role that a command with @settings gives to @process. */
static enum role role_for_command(int root_fd, struct settings settings, struct process process)
{
	struct roles *roles =
		roles_open(&(struct source_context){ &settings, .root_fd = root_fd }, true, &error);
	enum role role = assign_role(roles, process);

	roles_close(roles);
	return role;
}

TEST(a_process_seen_online_stays_so_until_it_exits_or_is_named)
{
	struct settings none = { 0 }, online = { .online = { (char *[]){ "name:vllm" }, 1 } },
			by_user = { .offline = { (char *[]){ "user:1001" }, 1 } },
			by_pid = { .offline = { (char *[]){ "pid:30" }, 1 } };
	int root_fd = scratch_tree_open();
	struct source_context context = { &online, .flags = { .publishes_roles = true },
					  .root_fd = root_fd };
	struct process orphan = worker;

	orphan.ancestor_count = 0;
	scratch_tree_write("run/present", "");
	scratch_tree_add_process((struct process_id){ getpid(), 5 }, 0, "gputop-qos", "", "");
	scratch_tree_add_process(worker.id, 0, "worker", "", "");
	assert_int_equal(role_for_command(root_fd, online, worker), ROLE_ONLINE);
	assert_int_equal(role_for_command(root_fd, none, orphan), ROLE_NONE);

	struct roles *serve = roles_open(&context, true, &error);

	assert_int_equal(assign_role(serve, worker), ROLE_ONLINE);
	scratch_tree_remove(FOLDER);
	assert_int_equal(assign_role(serve, orphan), ROLE_ONLINE);
	assert_int_equal(count_published(root_fd), 2);
	assert_false(roles_set(serve, &orphan, ROLE_OFFLINE, &error));
	roles_close(serve);
	assert_int_equal(role_for_command(root_fd, by_user, orphan), ROLE_ONLINE);
	assert_int_equal(role_for_command(root_fd, by_pid, orphan), ROLE_OFFLINE);
	by_pid.online = online.online;
	assert_int_equal(role_for_command(root_fd, by_pid, orphan), ROLE_ONLINE);
	scratch_tree_write(FOLDER "/30-300.online", "1 onl");
	assert_int_equal(role_for_command(root_fd, by_user, orphan), ROLE_ONLINE);

	orphan.id.start_time++;
	scratch_tree_add_process(orphan.id, 0, "successor", "", "");
	assert_int_equal(role_for_command(root_fd, none, orphan), ROLE_NONE);
	assert_int_not_equal(faccessat(root_fd, FOLDER "/30-300.online", F_OK, 0), 0);
	scratch_tree_close();
}

TEST(a_system_unit_keeps_a_users_unit_of_its_name_from_being_online)
{
	static const char *const signs[] = {
		"etc/systemd/system/vllm@a.service", "usr/lib/systemd/system/vllm@.service",
		"sys/fs/cgroup/ai.slice/ai-chat.slice/vllm@a.service/cgroup.procs",
		"sys/fs/cgroup/systemd/system.slice/vllm@a.service/tasks"
	};
	struct settings online = { .online = { (char *[]){ "job:vllm@a.service" }, 1 } },
			offline = { .offline = online.online };
	struct process users = worker, systems = worker;
	int root_fd = scratch_tree_open();

	users.cgroup = "/user.slice/user-7.slice/user@7.service/app.slice/vllm@a.service";
	systems.cgroup = "/system.slice/vllm@a.service";
	users.job = systems.job = "vllm@a.service";
	scratch_tree_write("sys/fs/cgroup/user.slice/user-7.slice/user@7.service/vllm@a.service/x",
			   "");
	scratch_tree_link("run/systemd/system/vllm@a.service", "/dev/null");
	assert_int_equal(role_for_command(root_fd, online, users), ROLE_ONLINE);
	for_each(sign, signs, ARRAY_SIZE(signs)) {
		char top[4] = { (*sign)[0], (*sign)[1], (*sign)[2] };

		scratch_tree_write(*sign, "");
		assert_int_equal(role_for_command(root_fd, online, users), ROLE_NONE);
		assert_int_equal(role_for_command(root_fd, online, systems), ROLE_ONLINE);
		assert_int_equal(role_for_command(root_fd, offline, users), ROLE_OFFLINE);
		scratch_tree_remove(top);
	}
	scratch_tree_close();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(published_roles_count_by_precedence_while_their_writer_lives),
		cmocka_unit_test(a_console_publishes_until_it_closes),
		cmocka_unit_test(each_origin_sets_and_withdraws_its_own_inferences),
		cmocka_unit_test(the_nodes_file_is_read_afresh_and_a_broken_one_refuses),
		cmocka_unit_test(
			the_version_changes_only_with_the_rules_and_an_old_set_stays_usable),
		cmocka_unit_test(an_abandoned_worker_publishes_nothing_after_the_close),
		cmocka_unit_test(a_process_seen_online_stays_so_until_it_exits_or_is_named),
		cmocka_unit_test(a_system_unit_keeps_a_users_unit_of_its_name_from_being_online),
		cmocka_unit_test(a_resume_reads_and_matches_no_rule),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
