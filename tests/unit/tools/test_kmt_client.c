/* Tests how gputop-qos-kmt is started and how its failures are worded, with a script in its place.
 */
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/helper_path.h"
#include "qos/text.h"
#include "support/scratch_tree.h"
#include "support/unit.h"
#include "tools/kmt/kmt_client.h"

__typeof__(helper_path) __wrap_helper_path;

bool __wrap_helper_path(const char *name, char path[PATH_MAX], struct error *error)
{
	(void)error;
	text_format(path, PATH_MAX, "%s/%s", scratch_tree_path(), name);
	return true;
}

/* Runs @script as the helper, which sends no reply, and returns the resulting error. */
static struct error run_script(const char *script)
{
	struct child helper;
	struct kmt_info info;
	struct error error;
	char text[256];
	int root_fd = scratch_tree_open();

	snprintf(text, sizeof(text), "#!/bin/sh\n%s\n", script);
	scratch_tree_write(KMT_PROGRAM, text);
	assert_int_equal(fchmodat(root_fd, KMT_PROGRAM, 0700, 0), 0);
	assert_true(kmt_client_start(&helper, KMT_MODE_LIBRARY, NULL, &error));
	assert_false(kmt_client_request(&helper, NULL, &info, sizeof(info), &error));
	assert_int_equal(helper.pid, 0);
	scratch_tree_close();
	return error;
}

TEST(the_helper_does_not_inherit_an_ignored_signal)
{
	uint64_t ignored;

	signal(SIGPIPE, SIG_IGN);
	struct error error = run_script("sed -n 's/^SigIgn:.//p' /proc/$$/status");

	assert_true(text_to_u64(error.text, 16, &ignored));
	assert_false(ignored & 1 << (SIGPIPE - 1));
}

TEST(a_failure_is_the_last_line_printed_or_else_how_the_helper_ended)
{
	assert_string_equal(run_script("echo one; echo $1 $2 >&2; exit 1").text,
			    VERSION " library");
	assert_contains(run_script("exit 7").text, "ended with status 7");
	assert_contains(run_script("kill -KILL $$").text, "ended by signal 9");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_helper_does_not_inherit_an_ignored_signal),
		cmocka_unit_test(a_failure_is_the_last_line_printed_or_else_how_the_helper_ended),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
