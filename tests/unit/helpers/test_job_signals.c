/*
 * Tests after which orders of signals and traces the holder wakes the job's main thread. The kernel
 * tests show that the waking works, but can aim at only a few of these orders.
 */
#include "support/unit.h"

#include <poll.h>
#include <signal.h>
#include <time.h>

#include "helpers/hold/interrupt_sleep.h"
#include "helpers/hold/job_signals.h"
#include "helpers/hold/watchdog.h"

#define TERM SIGNAL_BIT(SIGTERM)
#define CONT SIGNAL_BIT(SIGCONT)
#define ALRM SIGNAL_BIT(SIGALRM)
#define LONG_AFTER_NS (5 * NS_PER_S)

static const struct job_process process;
static struct job_signals signals;
static struct job_status job_status;
static uint64_t unread, sent_during_sleep;
static int64_t now_ns;
static int wakes;

int __wrap_clock_gettime(clockid_t clock, struct timespec *time);
int __wrap_poll(struct pollfd *polled, nfds_t count, int timeout_ms);
uint64_t __wrap_signal_watch_read(struct signal_watch *watch);

int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
	(void)clock;
	*time = (struct timespec){ now_ns / NS_PER_S, now_ns % NS_PER_S };
	return 0;
}

int __wrap_poll(struct pollfd *polled, nfds_t count, int timeout_ms)
{
	(void)polled, (void)count;
	now_ns += timeout_ms * NS_PER_MS;
	unread |= sent_during_sleep;
	return 0;
}

uint64_t __wrap_signal_watch_read(struct signal_watch *watch)
{
	uint64_t sent = unread;

	(void)watch;
	unread = 0;
	return sent;
}

struct hold_outcome job_process_check(const struct job_process *job, struct job_status *status)
{
	(void)job;
	*status = job_status;
	return hold_outcome(HOLD_OK, 0);
}

void interrupt_sleep(const struct job_process *job)
{
	(void)job;
	wakes++;
}

void watchdog_renew(void)
{
}

void watchdog_extend(void)
{
}

static int set_up(void **state)
{
	(void)state;
	signals = (struct job_signals){ 0 };
	job_status = (struct job_status){ .caught = TERM | ALRM };
	unread = sent_during_sleep = 0;
	now_ns = NS_PER_S;
	wakes = 0;
	return 0;
}

static enum hold_cause send_untraced(uint64_t sent)
{
	unread = sent;
	return job_signals_check(&signals, &process).cause;
}

static enum hold_cause send_in_trace(uint64_t sent)
{
	signals.was_traced = true;
	return send_untraced(sent);
}

static int count_wakes_at_release(void)
{
	job_signals_wake_main_thread(&signals, &process);
	return wakes;
}

TEST(a_pair_needs_no_wake_without_a_trace)
{
	assert_int_equal(send_untraced(CONT | TERM), HOLD_JOB_SIGNALLED);
	assert_int_equal(count_wakes_at_release(), 0);
}

TEST(term_alone_in_a_trace_needs_no_wake)
{
	assert_int_equal(send_in_trace(TERM), HOLD_JOB_SIGNALLED);
	assert_int_equal(count_wakes_at_release(), 0);
}

TEST(a_pair_in_a_trace_gets_one_wake)
{
	assert_int_equal(send_in_trace(CONT | TERM), HOLD_JOB_SIGNALLED);
	assert_int_equal(count_wakes_at_release(), 1);
	assert_int_equal(count_wakes_at_release(), 1);
}

TEST(a_main_thread_that_blocks_term_needs_no_wake)
{
	job_status.blocked = TERM;
	assert_int_equal(send_in_trace(CONT | TERM), HOLD_JOB_SIGNALLED);
	assert_int_equal(count_wakes_at_release(), 0);
}

/* The TERM may have come straight after the CONT, however late the holder sees it. */
TEST(term_at_the_next_check_after_a_traced_cont_gets_a_wake)
{
	assert_int_equal(send_in_trace(CONT), HOLD_OK);
	now_ns += LONG_AFTER_NS;
	assert_int_equal(send_untraced(TERM), HOLD_JOB_SIGNALLED);
	assert_int_equal(count_wakes_at_release(), 1);
}

TEST(term_that_is_known_to_be_much_later_needs_no_wake)
{
	send_in_trace(CONT);
	now_ns += LONG_AFTER_NS;
	send_untraced(0);
	assert_int_equal(send_untraced(TERM), HOLD_JOB_SIGNALLED);
	assert_int_equal(count_wakes_at_release(), 0);
}

TEST(a_leaving_holder_waits_for_the_term_after_a_traced_cont)
{
	send_in_trace(CONT);
	sent_during_sleep = TERM;
	assert_int_equal(count_wakes_at_release(), 1);
}

TEST(cont_in_a_trace_while_term_is_pending_gets_a_wake)
{
	job_status.pending = TERM;
	send_untraced(TERM);
	job_status.pending = 0;
	send_in_trace(CONT);
	assert_int_equal(count_wakes_at_release(), 1);
}

TEST(a_handled_signal_while_term_is_pending_is_not_our_doing)
{
	job_status.pending = TERM;
	send_untraced(TERM);
	send_in_trace(ALRM);
	assert_int_equal(count_wakes_at_release(), 0);
}

TEST(term_is_passed_over_only_if_it_was_ignored_before_it_came)
{
	job_status = (struct job_status){ .ignored = TERM };
	assert_int_equal(send_in_trace(TERM), HOLD_JOB_SIGNALLED);
	signals.ignored = TERM;
	assert_int_equal(send_in_trace(TERM), HOLD_OK);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(a_pair_needs_no_wake_without_a_trace, set_up),
		cmocka_unit_test_setup(term_alone_in_a_trace_needs_no_wake, set_up),
		cmocka_unit_test_setup(a_pair_in_a_trace_gets_one_wake, set_up),
		cmocka_unit_test_setup(a_main_thread_that_blocks_term_needs_no_wake, set_up),
		cmocka_unit_test_setup(term_at_the_next_check_after_a_traced_cont_gets_a_wake,
				       set_up),
		cmocka_unit_test_setup(term_that_is_known_to_be_much_later_needs_no_wake, set_up),
		cmocka_unit_test_setup(a_leaving_holder_waits_for_the_term_after_a_traced_cont,
				       set_up),
		cmocka_unit_test_setup(cont_in_a_trace_while_term_is_pending_gets_a_wake, set_up),
		cmocka_unit_test_setup(a_handled_signal_while_term_is_pending_is_not_our_doing,
				       set_up),
		cmocka_unit_test_setup(term_is_passed_over_only_if_it_was_ignored_before_it_came,
				       set_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
