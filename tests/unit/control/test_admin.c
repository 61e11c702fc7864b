#include "support/unit.h"

#include <fcntl.h>
#include <unistd.h>

#include "control/admin/admin_client.h"
#include "control/admin/merge_latency.h"
#include "qos/limits.h"
#include "qos/systemd.h"
#include "qos/text.h"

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

TEST(a_digest_adds_only_the_latency_that_we_lack)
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

TEST(a_full_log_drops_lines_and_later_says_so)
{
	static char text[4 * MIB];
	struct error error;
	size_t length = 0;
	int ends[2];

	assert_int_equal(pipe(ends), 0);
	struct stderr_log *logbook = stderr_log_open(ends[1], false, &error);

	for (int line = 0; line < 5000; line++)
		stderr_log_printf(logbook, EVENT_INFO, "flood", "%900d", line);
	while (!strstr(text, "dropped, because the log was not being read\n")) {
		ssize_t count = read(ends[0], text + length, sizeof(text) - 1 - length);

		assert_true(count > 0);
		length += (size_t)count;
		stderr_log_printf(logbook, EVENT_ERROR, "later", "one\nline");
	}
	fcntl(ends[0], F_SETPIPE_SZ, MIB);
	stderr_log_close(logbook);
	assert_contains(text, "Z info flood: ");
	assert_null(strstr(text, " 4999\n"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(requests_are_parsed_strictly),
		cmocka_unit_test(a_digest_adds_only_the_latency_that_we_lack),
		cmocka_unit_test(a_full_log_drops_lines_and_later_says_so),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
