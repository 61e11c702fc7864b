/* Tests the states and rates that follow from samples of a queue's indices. */
#include <math.h>

#include "node/kfd/queue_progress.h"
#include "qos/memory.h"
#include "support/unit.h"

static enum progress_state observe(struct queue_progress *progress, int64_t ms, uint64_t read,
				   uint64_t write)
{
	queue_progress_update(progress,
			      (struct queue_indices){ read, write, write != read, ms * NS_PER_MS },
			      200 * NS_PER_MS);
	return progress->state;
}

TEST(a_rate_stands_until_enough_time_has_passed)
{
	struct queue_progress progress = { 0 };

	assert_int_equal(observe(&progress, 0, 0, 5), PROGRESS_UNKNOWN);
	assert_int_equal(observe(&progress, 3, 1, 5), PROGRESS_UNKNOWN);
	assert_false(progress.reads_per_s.known);
	assert_int_equal(observe(&progress, 500, 50, 55), PROGRESS_MOVING);
	assert_int_equal(observe(&progress, 503, 50, 55), PROGRESS_MOVING);
	assert_int_equal((int)progress.reads_per_s.value, 100);
	assert_int_equal(observe(&progress, 1000, 0, 1), PROGRESS_UNKNOWN);
}

TEST(a_long_kernel_is_busy_before_it_is_stalled)
{
	struct queue_progress progress = { 0 };

	observe(&progress, 0, 4, 4);
	assert_int_equal(observe(&progress, 1000, 4, 4), PROGRESS_EMPTY);
	assert_int_equal(observe(&progress, 2000, 4, 5), PROGRESS_MOVING);
	assert_int_equal(observe(&progress, 4000, 4, 5), PROGRESS_MOVING);
	assert_int_equal(observe(&progress, 5000, 4, 6), PROGRESS_STUCK);
	assert_int_equal(observe(&progress, 6000, 5, 6), PROGRESS_MOVING);
}

TEST(a_process_takes_the_state_of_its_queues)
{
	static const struct {
		struct progress_tally tally;
		enum process_state state;
	} cases[] = {
		{ { .queues = 0 }, PROCESS_IDLE },
		{ { .queues = 2, .moving = 1, .stuck = 1 }, PROCESS_BUSY },
		{ { .queues = 2, .stuck = 1 }, PROCESS_STALLED },
		{ { .queues = 2, .stuck = 1, .unknown = 1 }, PROCESS_UNKNOWN },
		{ { .queues = 2, .moving = 1, .off_runlist = 1 }, PROCESS_BUSY },
		{ { .queues = 2, .moving = 1, .off_runlist = 2 }, PROCESS_OFF_RUNLIST },
	};

	for_each(want, cases, ARRAY_SIZE(cases))
		assert_int_equal(queue_progress_process_state(&want->tally), want->state);
}

TEST(rates_add_up_to_the_packets_read)
{
	unsigned short seed[3] = { 1, 5, 9 };
	struct queue_indices now = { .read = UINT32_MAX - 1000, .write = UINT64_C(1) << 40 },
			     counted = now;
	struct queue_progress progress = { 0 };

	queue_progress_update(&progress, now, 200 * NS_PER_MS);
	for (int step = 0; step < 5000; step++) {
		now.read += (uint64_t)nrand48(seed) % 500;
		now.time_ns += nrand48(seed) % (300 * NS_PER_MS);
		queue_progress_update(&progress, now, 200 * NS_PER_MS);
		if (now.time_ns - counted.time_ns < 200 * NS_PER_MS)
			continue;
		double seconds = (double)(now.time_ns - counted.time_ns) / (double)NS_PER_S;

		assert_int_equal(llround(progress.reads_per_s.value * seconds),
				 now.read - counted.read);
		counted = now;
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_rate_stands_until_enough_time_has_passed),
		cmocka_unit_test(a_long_kernel_is_busy_before_it_is_stalled),
		cmocka_unit_test(a_process_takes_the_state_of_its_queues),
		cmocka_unit_test(rates_add_up_to_the_packets_read),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
