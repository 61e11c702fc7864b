/* Tests which changes of the configuration file a running `serve` accepts, and how it names them.
 */
#include "support/unit.h"

#include <sys/mman.h>
#include <unistd.h>

#include "cli/reread.h"
#include "qos/memory.h"

static const struct settings started = { .config = (char[]){ "node.conf" } };
static struct strbuf changes;
static struct error error;

static int open_text(const char *text)
{
	int fd = memfd_create("config", MFD_CLOEXEC);

	assert_int_equal(pwrite(fd, text, strlen(text), 0), strlen(text));
	return fd;
}

/* Returns whether a program that was started with @before and @option accepts @after. */
static bool accepts(const char *before, const char *after, struct given_option *option)
{
	struct arguments arguments = { .options = option, .option_count = option != NULL };
	struct settings_reader reader = reread_make_reader(&arguments, &started);
	struct settings present;

	options_set_defaults(&present);
	assert_true(options_read_config_fd(&present, open_text(before), "before", &error));
	assert_true(arguments_apply(&arguments, &present, &error));
	strbuf_clear(&changes);
	struct settings *next = reader.read(&reader, open_text(after), &present, &changes, &error);
	bool is_accepted = next != NULL;

	if (next)
		reader.release(next);
	options_release(&present);
	return is_accepted;
}

TEST(each_kind_of_value_is_compared)
{
	static const char *const cases[][3] = {
		{ "linger = 1s", "# the same\nlinger = 1000ms", "" },
		{ "", "govern-rdma = yes\ngrace = 1", "grace, govern-rdma" },
		{ "offline = name:a\noffline = name:b", "offline = name:a", "offline" },
		{ "governor = gate", "", "governor" },
		{ "release-on = USR1", "release-on = USR2\nmin-run = 1s", "release-on, min-run" },
		{ "[service a]\nslo = p99<1s", "[service a]\nslo = p99<2s", "[service a]" },
		{ "[service a]\ngovernor = off", "[service b]\ngovernor = off",
		  "[service b], [service a]" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_true(accepts(cases[i][0], cases[i][1], NULL));
		assert_string_equal(changes.text, cases[i][2]);
	}
}

TEST(keys_that_need_a_restart_are_named_and_refuse_the_whole_file)
{
	assert_false(accepts("readonly = yes", "slo = p99<1s\nwindow = 1m\ngroup = label", NULL));
	assert_int_equal(error.status, STATUS_REFUSED);
	assert_non_null(strstr(error.text, "node.conf: a change of group, window, readonly needs"));
}

TEST(a_key_that_the_command_line_overrides_does_not_change)
{
	struct given_option window = { options_nearest("window"), "5m" };

	assert_true(accepts("window = 1m", "window = 2m", &window));
	assert_string_equal(changes.text, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_kind_of_value_is_compared),
		cmocka_unit_test(keys_that_need_a_restart_are_named_and_refuse_the_whole_file),
		cmocka_unit_test(a_key_that_the_command_line_overrides_does_not_change),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
