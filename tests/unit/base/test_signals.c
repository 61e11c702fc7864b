/* Tests receiving signals through a descriptor and through a flag: qos/signals.h. */
#include "support/unit.h"

#include <unistd.h>

#include "qos/signals.h"

/* Sets the actions as nohup leaves them, whatever this test program inherited. */
static void ignore_only_sighup(void)
{
	signal(SIGINT, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	signal(SIGHUP, SIG_IGN);
}

TEST(the_descriptor_has_the_stop_signals_that_are_not_ignored)
{
	struct signalfd_siginfo info;
	sigset_t before;

	ignore_only_sighup();
	sigprocmask(SIG_BLOCK, NULL, &before);
	int fd = signals_open_stop_fd(0);

	raise(SIGHUP);
	raise(SIGTERM);
	assert_true(signals_read(fd, &info));
	assert_int_equal(info.ssi_signo, SIGTERM);
	assert_false(signals_read(fd, &info));
	sigprocmask(SIG_SETMASK, &before, NULL);
	close(fd);
}

TEST(a_stop_signal_is_caught_only_once)
{
	static volatile sig_atomic_t caught;

	ignore_only_sighup();
	signals_catch_stop_once(&caught, true);
	raise(SIGHUP);
	assert_int_equal(caught, 0);
	raise(SIGTERM);
	assert_int_equal(caught, SIGTERM);
	assert_true(signal(SIGTERM, SIG_DFL) == SIG_DFL);
	ignore_only_sighup();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_descriptor_has_the_stop_signals_that_are_not_ignored),
		cmocka_unit_test(a_stop_signal_is_caught_only_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
