/* Tests the admin socket's requests, the merging of another program's latencies, and closing. */
#include "support/unit.h"

#include <unistd.h>

#include "base/procfs.h"
#include "control/admin/admin.h"
#include "control/admin/admin_client.h"
#include "control/admin/follower.h"
#include "control/admin/merge_latency.h"
#include "qos/text.h"
#include "support/control_bench.h"

TEST(requests_are_parsed_strictly)
{
	static const char *const bad[] = { "", "on", "on 1", "of 1 me", "on -1 me", "on 1x me" };
	struct admin_request request;
	char text[64] = "off 41207 uid 1000\n";

	assert_true(admin_request_parse(text, &request));
	assert_int_equal(request.verb, ADMIN_OFF);
	assert_int_equal(request.pid, 41207);
	assert_string_equal(request.who, "uid 1000?");
	for (size_t i = 0; i < sizeof(bad) / sizeof(bad[0]); i++)
		assert_false(admin_request_parse(text_format(text, sizeof(text), "%s", bad[i]),
						 &request));
}

static void add_series(struct snapshot *draft, const char *source, int64_t count)
{
	*ARENA_PUSH(draft->arena, draft->latency, draft->latency_count) = (struct latency_series){
		.source = source,
		.window.count = count,
		.recent.count = count,
	};
}

TEST(merging_adds_only_the_latency_that_we_lack)
{
	struct snapshot *ours = draft_new(), *theirs = draft_new();

	add_series(ours, "log", 1);
	draft_set_source(ours, "latency", SOURCE_STALE, known_int(0), "old");
	add_series(theirs, "log", 2);
	add_series(theirs, "gate", 3);
	draft_set_source(theirs, "latency", SOURCE_OK, known_int(0), NULL);
	draft_set_source(theirs, "kfd", SOURCE_OK, known_int(0), NULL);
	merge_latency(ours, theirs, true);
	snapshot_release(theirs);

	assert_int_equal(ours->latency_count, 2);
	assert_int_equal(ours->latency[0].window.count, 1);
	assert_string_equal(ours->latency[1].source, "gate");
	assert_int_equal(ours->latency[1].window.count, 3);
	assert_int_equal(ours->latency[1].recent.count, 0);
	assert_int_equal(snapshot_source(ours, "latency")->state, SOURCE_OK);
	assert_null(snapshot_source(ours, "kfd"));
	snapshot_release(ours);
}

/* The admin code follows a governor only for root on the host, so these pretend to be that. */
__typeof__(geteuid) __wrap_geteuid;
__typeof__(procfs_in_host_pid_namespace) __wrap_procfs_in_host_pid_namespace;
__typeof__(follower_open) __wrap_follower_open;
static int followers_opened, followers_closed;

uid_t __wrap_geteuid(void)
{
	return 0;
}

bool __wrap_procfs_in_host_pid_namespace(void)
{
	return true;
}

static void count_close(struct source *source)
{
	(void)source;
	followers_closed++;
}

struct source *__wrap_follower_open(const struct source_context *context)
{
	static struct source follower = { .close = count_close };

	(void)context;
	followers_opened++;
	return &follower;
}

/* This happens when a part that is opened after the admin code fails. */
TEST(closing_frees_the_follower_even_if_its_source_was_never_used)
{
	struct control_bench bench;
	struct error error;

	control_bench_open(&bench, (struct settings){ 0 }, NULL);
	struct governor *governor = governor_open(bench.control, &error);
	struct source_context context = bench.context;

	context.is_live = context.flags.follows_governor = true;
	struct admin *admin = admin_open(&context, bench.loop, governor, &error);

	governor_close(governor);
	admin_close(admin);
	control_bench_close(&bench);
	assert_int_equal(followers_opened, 1);
	assert_int_equal(followers_closed, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(requests_are_parsed_strictly),
		cmocka_unit_test(merging_adds_only_the_latency_that_we_lack),
		cmocka_unit_test(closing_frees_the_follower_even_if_its_source_was_never_used),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
