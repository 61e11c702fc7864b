/* Tests that the log of `serve` never blocks on a reader that has stopped. */
#include "support/unit.h"

#include <fcntl.h>
#include <unistd.h>

#include "qos/limits.h"
#include "qos/systemd.h"

TEST(a_full_log_drops_lines_and_later_says_so)
{
	static char text[4 * MIB];
	struct error error;
	size_t length = 0;
	int ends[2];

	assert_int_equal(pipe(ends), 0);
	struct stderr_log *log = stderr_log_open(ends[1], false, &error);

	for (int line = 0; line < 5000; line++)
		stderr_log_printf(log, EVENT_INFO, "flood", "%900d", line);
	while (!strstr(text, "dropped, because the log was not being read\n")) {
		ssize_t count = read(ends[0], text + length, sizeof(text) - 1 - length);

		assert_true(count > 0);
		length += (size_t)count;
		stderr_log_printf(log, EVENT_ERROR, "later", "one\nline");
	}
	fcntl(ends[0], F_SETPIPE_SZ, MIB);
	stderr_log_close(log);
	assert_contains(text, "Z info flood: ");
	assert_null(strstr(text, " 4999\n"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_full_log_drops_lines_and_later_says_so),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
