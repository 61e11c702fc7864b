/* Lines, the poll loop and workers. */
#include "support/unit.h"

#include <poll.h>
#include <semaphore.h>
#include <unistd.h>

#include "base/lines.h"
#include "base/loop.h"
#include "base/thread.h"
#include "base/worker.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "support/manual_clock.h"

#define LOG_BYTES 128

static void log_line(void *log, char *line, size_t length)
{
	assert_true(!line || strlen(line) == length);
	text_append(log, LOG_BYTES, "[%s]", line ? line : "too long");
}

TEST(lines_are_the_same_however_the_bytes_arrive)
{
	static const char stream[] = "\xef\xbb\xbfone\r\n\n0123456789abcdef\n12345678\nlast";

	for (size_t piece = 1; piece < sizeof(stream); piece++) {
		char log[LOG_BYTES] = "", bytes[sizeof(stream)];
		struct lines lines = { .handle = log_line, .context = log, .limit = 8 };

		memcpy(bytes, stream, sizeof(stream));
		for (size_t at = 0; at < strlen(stream); at += piece)
			lines_feed(&lines, bytes + at, MIN(piece, strlen(stream) - at));
		lines_finish(&lines);
		assert_string_equal(log, "[one][][too long][12345678][last]");
		assert_int_equal(lines.number, 5);
	}
}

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

struct hanging_read {
	sem_t started, may_end, released;
};

static void hang(void *state)
{
	struct hanging_read *read = state;

	sem_post(&read->started);
	sem_wait(&read->may_end);
}

static void note_release(void *state)
{
	sem_post(&((struct hanging_read *)state)->released);
}

TEST(a_hung_worker_is_left_behind_and_cleans_up_by_itself)
{
	static struct hanging_read read;

	sem_init(&read.started, 0, 0);
	sem_init(&read.may_end, 0, 1);
	sem_init(&read.released, 0, 0);
	struct worker *worker = worker_new("test", hang, note_release, &read);

	worker_begin(worker);
	assert_true(worker_wait(worker, 60 * NS_PER_S));
	worker_begin(worker);
	sem_wait(&read.started);
	sem_wait(&read.started);
	assert_false(worker_wait(worker, NS_PER_MS));
	worker_abandon(worker);
	assert_int_equal(sem_trywait(&read.released), -1);
	sem_post(&read.may_end);
	assert_int_equal(sem_timedwait(&read.released, &(struct timespec){ time(NULL) + 60, 0 }),
			 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lines_are_the_same_however_the_bytes_arrive),
		cmocka_unit_test(a_timer_follows_the_injected_clock_and_cannot_hog_the_loop),
		cmocka_unit_test(a_watch_removed_by_a_handler_is_not_called),
		cmocka_unit_test(a_hung_worker_is_left_behind_and_cleans_up_by_itself),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
