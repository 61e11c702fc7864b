/* Tests the timers and watches of the poll loop: base/loop.h. */
#include "support/unit.h"

#include <poll.h>
#include <unistd.h>

#include "base/loop.h"
#include "base/thread.h"
#include "support/manual_clock.h"

struct ticker {
	struct loop *loop;
	struct loop_timer timer;
	int ticks, fd;
};

static void tick_again_at_once(void *context)
{
	struct ticker *ticker = context;

	ticker->ticks++;
	loop_arm(ticker->loop, &ticker->timer, 0);
}

TEST(a_timer_follows_the_injected_clock_and_cannot_hog_the_loop)
{
	struct manual_clock clock;

	manual_clock_init(&clock, NS_PER_S);
	struct ticker ticker = { .loop = loop_new(&clock.clock) };

	ticker.timer = (struct loop_timer){ .handle = tick_again_at_once, .context = &ticker };
	loop_arm(ticker.loop, &ticker.timer, 3600 * NS_PER_S);
	loop_run_once(ticker.loop, 0);
	assert_int_equal(ticker.ticks, 0);
	clock.now_ns = 3600 * NS_PER_S;
	loop_run_once(ticker.loop, 0);
	assert_int_equal(ticker.ticks, 1);
	loop_arm(ticker.loop, &ticker.timer, TIME_NEVER);
	loop_run_once(ticker.loop, 0);
	assert_int_equal(ticker.ticks, 1);
	loop_free(ticker.loop);
}

static void unwatch_the_other(void *context)
{
	struct ticker *ticker = context;

	ticker->ticks++;
	loop_unwatch(ticker->loop, ticker->fd);
}

TEST(a_watch_removed_by_a_handler_is_not_called)
{
	struct loop *loop = loop_new(&system_clock);
	struct ticker one = { loop, .fd = thread_wakeup_open() };
	struct ticker other = { loop, .fd = thread_wakeup_open() };

	loop_watch(loop, other.fd, POLLOUT, unwatch_the_other, &one);
	loop_watch(loop, one.fd, POLLOUT, unwatch_the_other, &other);
	loop_run_once(loop, TIME_NEVER);
	assert_int_equal(one.ticks + other.ticks, 1);
	loop_free(loop);
	close(one.fd);
	close(other.fd);
}

static void count_call(void *count)
{
	++*(int *)count;
}

TEST(a_paused_watch_is_silent_until_the_pause_ends)
{
	int fd = thread_wakeup_open(), calls = 0;
	struct manual_clock clock;

	manual_clock_init(&clock, NS_PER_S);
	struct loop *loop = loop_new(&clock.clock);

	thread_wakeup_signal(fd);
	loop_watch(loop, fd, POLLIN, count_call, &calls);
	loop_pause_watch(loop, fd, NS_PER_S);
	for (int pass = 0; pass < 2; pass++)
		loop_run_once(loop, 0);
	assert_int_equal(calls, 0);
	clock.now_ns += NS_PER_S;
	/* The first pass ends the pause, and the second polls the descriptor again. */
	for (int pass = 0; pass < 2; pass++)
		loop_run_once(loop, 0);
	assert_int_equal(calls, 1);
	loop_unwatch(loop, fd);
	loop_free(loop);
	close(fd);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_timer_follows_the_injected_clock_and_cannot_hog_the_loop),
		cmocka_unit_test(a_watch_removed_by_a_handler_is_not_called),
		cmocka_unit_test(a_paused_watch_is_silent_until_the_pause_ends),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
