/* Tests reads on a worker thread, hung ones included: base/async_read.h and base/worker.h. */
#include "support/unit.h"

#include <semaphore.h>
#include <time.h>

#include "base/async_read.h"
#include "base/worker.h"

#define TIMEOUT_S 60
#define TIMEOUT_NS (TIMEOUT_S * NS_PER_S)

/* The state of a read that hangs until the test lets it end. */
struct gated_read {
	sem_t started, may_end, released;
	int runs, collections;
};

static void wait_for_post(sem_t *semaphore)
{
	assert_int_equal(sem_timedwait(semaphore, &(struct timespec){ time(NULL) + TIMEOUT_S, 0 }),
			 0);
}

static void run_gated(void *state)
{
	struct gated_read *gated = state;

	sem_post(&gated->started);
	sem_wait(&gated->may_end);
	gated->runs++;
}

static void count_collection(void *owner)
{
	((struct gated_read *)owner)->collections++;
}

static void post_released(void *state)
{
	sem_post(&((struct gated_read *)state)->released);
}

static const struct async_read_ops gated_ops = {
	.thread_name = "test",
	.run = run_gated,
	.collect = count_collection,
	.release = post_released,
};

/* The first @free_runs runs do not hang. */
static void init_gated(struct gated_read *gated, unsigned free_runs)
{
	sem_init(&gated->started, 0, 0);
	sem_init(&gated->may_end, 0, free_runs);
	sem_init(&gated->released, 0, 0);
}

TEST(a_read_is_due_once_idle_and_after_its_interval)
{
	static struct gated_read gated;
	struct async_read read;

	init_gated(&gated, 1);
	async_read_init(&read, &gated_ops, &gated, &gated);
	assert_true(async_read_is_due(&read, 0, 5 * NS_PER_S));
	assert_false(async_read_age_ms(&read, 0).known);
	async_read_begin(&read, NS_PER_S, TIMEOUT_NS);
	assert_int_equal(gated.collections, 1);
	assert_true(read.duration_ns > 0);
	assert_false(async_read_is_due(&read, 5 * NS_PER_S, 5 * NS_PER_S));
	assert_true(async_read_is_due(&read, 6 * NS_PER_S, 5 * NS_PER_S));

	/* While the second run hangs, the first one's result ages, and no third run begins. */
	async_read_begin(&read, 6 * NS_PER_S, NS_PER_MS);
	async_read_begin(&read, 7 * NS_PER_S, 0);
	assert_false(async_read_is_due(&read, 60 * NS_PER_S, 0));
	assert_false(async_read_is_late(&read, 7 * NS_PER_S, 0));
	assert_true(async_read_is_late(&read, 60 * NS_PER_S, 0));
	assert_int_equal(async_read_age_ms(&read, 60 * NS_PER_S).value, 59000);
	sem_post(&gated.may_end);
	assert_true(async_read_collect(&read, TIMEOUT_NS));
	assert_int_equal(gated.collections, 2);
	assert_int_equal(async_read_age_ms(&read, 60 * NS_PER_S).value, 54000);
	async_read_close(&read);
	assert_int_equal(sem_trywait(&gated.released), 0);
}

TEST(a_hung_read_outlives_its_owner_and_loop_and_releases_itself)
{
	static struct gated_read gated;
	struct loop *loop = loop_new(&system_clock);
	struct async_read read;

	init_gated(&gated, 0);
	async_read_init(&read, &gated_ops, &gated, &gated);
	async_read_collect_on_loop(&read, loop);
	async_read_begin(&read, 0, 0);
	wait_for_post(&gated.started);
	async_read_close(&read);
	loop_free(loop);
	assert_int_equal(sem_trywait(&gated.released), -1);
	sem_post(&gated.may_end);
	wait_for_post(&gated.released);
	assert_int_equal(gated.collections, 0);
}

TEST(a_loop_collects_a_run_unless_the_read_was_closed_first)
{
	static struct gated_read gated;
	struct async_read *read = malloc(sizeof(*read));
	struct loop *loop = loop_new(&system_clock);

	init_gated(&gated, 2);
	async_read_init(read, &gated_ops, &gated, &gated);
	async_read_collect_on_loop(read, loop);
	async_read_begin(read, 0, 0);
	assert_int_equal(gated.collections, 0);
	loop_run_once(loop, clock_now_ns(&system_clock) + TIMEOUT_NS);
	assert_int_equal(gated.collections, 1);

	/* Once the worker is idle, the second collection has been posted but has not run. */
	async_read_begin(read, 0, 0);
	assert_true(worker_wait(read->worker, TIMEOUT_NS));
	async_read_close(read);
	free(read);
	loop_free(loop);
	assert_int_equal(gated.collections, 1);
}

TEST(a_single_run_hands_the_state_back_only_if_it_ends_in_time)
{
	static struct gated_read gated;

	init_gated(&gated, 1);
	assert_true(worker_run_for("test", run_gated, post_released, &gated, TIMEOUT_NS));
	assert_int_equal(gated.runs, 1);
	assert_int_equal(sem_trywait(&gated.released), -1);
	assert_false(worker_run_for("test", run_gated, post_released, &gated, NS_PER_MS));
	sem_post(&gated.may_end);
	wait_for_post(&gated.released);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_read_is_due_once_idle_and_after_its_interval),
		cmocka_unit_test(a_hung_read_outlives_its_owner_and_loop_and_releases_itself),
		cmocka_unit_test(a_loop_collects_a_run_unless_the_read_was_closed_first),
		cmocka_unit_test(a_single_run_hands_the_state_back_only_if_it_ends_in_time),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
