/* Tests the names of signals, in both directions. */
#include <signal.h>

#include "qos/memory.h"
#include "qos/signal_name.h"
#include "support/unit.h"

static struct error error;

static int parse(const char *text)
{
	int number;

	return signal_name_parse(text, &number, &error) ? number : 0;
}

TEST(a_signal_is_read_as_people_write_it)
{
	assert_int_equal(parse("USR1"), SIGUSR1);
	assert_int_equal(parse("sigusr2"), SIGUSR2);
	assert_int_equal(parse("SigXcpu"), SIGXCPU);
	assert_int_equal(parse("64"), 64);
	assert_int_equal(parse("rtmin"), 34);
	assert_int_equal(parse("SIGRTMIN+30"), 64);
	assert_int_equal(parse("RTMAX-1"), 63);
}

TEST(every_name_that_is_shown_reads_back)
{
	for (int number = 1; number <= SIGNAL_LAST; number++)
		if (number != SIGKILL && number != SIGSTOP && (number < 32 || number >= SIGRTMIN))
			assert_int_equal(parse(signal_name_format(number).text), number);
	assert_string_equal(signal_name_format(SIGABRT).text, "SIGABRT");
	assert_string_equal(signal_name_format(32).text, "signal 32");
}

TEST(what_is_no_signal_or_cannot_be_handled_is_refused)
{
	static const char *const nonsense[] = {
		"",	     "SIG",    "0",	    "65",	"-10",	   "USR3",
		"USR1,USR2", "SIG10",  "SIGSIGHUP", "RTMIN+",	"RTMIN-1", "RTMIN+31",
		"RTMIN++1",  "RTMIN1", "RTMAX+1",   "RTMAX-31", "USR1@60", "1.5",
	};
	static const char *const unhandled[] = { "KILL", "9", "sigstop", "19" };

	for_each(text, nonsense, ARRAY_SIZE(nonsense)) {
		assert_int_equal(parse(*text), 0);
		assert_contains(error.text, "is not a signal; give");
	}
	for_each(text, unhandled, ARRAY_SIZE(unhandled)) {
		assert_int_equal(parse(*text), 0);
		assert_contains(error.text, "cannot handle SIG");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_signal_is_read_as_people_write_it),
		cmocka_unit_test(every_name_that_is_shown_reads_back),
		cmocka_unit_test(what_is_no_signal_or_cannot_be_handled_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
