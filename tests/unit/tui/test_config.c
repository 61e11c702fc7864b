/*
 * Tests reading the configuration file: the forms that people write, and the errors for bad ones.
 */
#include "support/unit.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/options.h"
#include "qos/clock.h"
#include "qos/limits.h"
#include "qos/memory.h"

static struct settings settings;
static struct error error;

static bool read_bytes(const char *bytes, size_t size)
{
	int fd = memfd_create("config", 0);
	char path[32];

	assert_int_equal(write(fd, bytes, size), size);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	options_release(&settings);
	options_set_defaults(&settings);
	bool is_read = options_read_config(&settings, path, &error);

	close(fd);
	return is_read;
}

static bool read_text(const char *text)
{
	return read_bytes(text, strlen(text));
}

TEST(a_file_as_people_save_it_reads_like_a_clean_one)
{
	assert_true(read_text("\xef\xbb\xbf# Node 7\r\n\r\n[Roles] ; who is who\r\n"
			      "  Online=user:serving\r\nonline: \"cmd:a ;b\" # why\r\n"
			      "MAX_HOLD = 2 min # short\r\n--readonly\r\nd\t2\r\nmqds = 'Never'"));
	assert_int_equal(settings.online.count, 2);
	assert_string_equal(settings.online.items[0], "user:serving");
	assert_string_equal(settings.online.items[1], "cmd:a ;b");
	assert_int_equal(settings.max_hold_ns, 120 * NS_PER_S);
	assert_int_equal(settings.refresh_ns, 2 * NS_PER_S);
	assert_int_equal(settings.mqds, MQDS_NEVER);
	assert_true(settings.readonly);
}

TEST(release_signals_add_up_however_they_are_written)
{
	assert_true(read_text("release-on = USR1\nrelease-on = sigUsr2 # why\nrelease-on = 1\n"
			      "release-on = rtmin+2\nrelease-on = SIGRTMAX\nrelease-on = 10"));
	assert_int_equal(settings.release_signals, 0x8000000800000a01);
}

TEST(a_service_section_lasts_until_the_next_heading)
{
	assert_true(read_text("\xef\xbb\xbf[ Service \"chat\" ] # why\r\nonline = name:a\r\n"
			      "slo = p99<1s\r\noffline = name:b\r\n[service]\r\nslo = p50<1s\r\n"
			      "[service embed]\nlatency = /log\n[service CHAT]\ngovernor = gate"));
	assert_int_equal(settings.service_count, 2);
	assert_string_equal(settings.services[0].name, "chat");
	assert_string_equal(settings.services[0].governor, "gate");
	assert_int_equal(settings.services[0].slo.count, 1);
	assert_int_equal(settings.services[1].latency.count, 1);
	assert_null(settings.governor);
	assert_int_equal(settings.slo.count, 1);
	assert_string_equal(settings.slo.items[0], "p50<1s");
	assert_int_equal(settings.online.count + settings.offline.count + settings.latency.count,
			 3);
}

TEST(a_no_break_space_is_a_space)
{
	assert_true(read_text("\xc2\xa0online\xc2\xa0=\xc2\xa0name:vllm\xc2\xa0\n"));
	assert_string_equal(settings.online.items[0], "name:vllm");
}

TEST(commas_and_spaces_within_one_match_are_no_list)
{
	assert_true(
		read_text("online = cmd:--gpus 0,1 --as user:ann\nonline = name:VLLM::Engine 0\n"
			  "offline = job:slurm:*\noffline = cmd:a{1,2}|job:b"));
	assert_int_equal(settings.online.count + settings.offline.count, 4);
}

TEST(a_long_value_is_kept_whole_or_refused)
{
	static char text[LIMIT_LINE_BYTES + 100] = "offline = cgroup:";
	size_t start = strlen(text);

	memset(text + start, 'x', 900);
	assert_true(read_text(text));
	assert_int_equal(strlen(settings.offline.items[0]), strlen("cgroup:") + 900);
	memset(text + start, 'x', LIMIT_LINE_BYTES);
	assert_false(read_text(text));
	assert_contains(error.text, ":1: the line is longer than the limit of 64 KiB");
}

TEST(an_error_names_the_line_and_the_fix)
{
	static const char *const cases[][2] = {
		{ "\n\nmax-hlod = 5m", ":3: unknown key 'max-hlod'; the nearest is 'max-hold'" },
		{ "interval = 2s", "unknown key 'interval'; gputop-qos.conf(5) lists the keys" },
		{ "grace = 1\nwindow = 30", ":2: window: '30' is not a duration" },
		{ "online = cmd:a ;b", "put the value in double quotes" },
		{ "online = \"cmd:a", "not closed" },
		{ "online =", "needs a value" },
		{ "ascii = maybe", "neither yes nor no" },
		{ "demo = yes", "give --demo on the command line" },
		{ "json = yes", "give --json on the command line" },
		{ "[service '']", ":1: a service's name has from 1 to 100 bytes" },
		{ "[service a]\ngovernor = fast", ":2: governor" },
		{ "[roles", ":1: a heading stands alone" },
		{ "= 3", ":1: the key is missing" },
		{ "\nlatency-regex = took [0-9]+",
		  ":2: latency-regex: 'took [0-9]+': it has no group" },
		{ "online = name:vllm, name:sglang", "looks like a list" },
		{ "online = name:vllm user:serving", "looks like a list" },
		{ "online = user:ann,bob", "looks like a list" },
		{ "online = cmd:vllm, cmd:sglang", "looks like a list" },
		{ "online = \"cmd:vllm\" \"cmd:sglang\"", "looks like a list" },
		{ "ascii\rreadonly\r", "carriage return" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_false(read_text(cases[i][0]));
		assert_contains(error.text, cases[i][1]);
		assert_int_equal(error.status, STATUS_USAGE);
	}
	assert_false(read_bytes("\xff\xfe#\0\n\0", 6));
	assert_contains(error.text, "save it as UTF-8");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file_as_people_save_it_reads_like_a_clean_one),
		cmocka_unit_test(release_signals_add_up_however_they_are_written),
		cmocka_unit_test(a_service_section_lasts_until_the_next_heading),
		cmocka_unit_test(a_no_break_space_is_a_space),
		cmocka_unit_test(commas_and_spaces_within_one_match_are_no_list),
		cmocka_unit_test(a_long_value_is_kept_whole_or_refused),
		cmocka_unit_test(an_error_names_the_line_and_the_fix),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
