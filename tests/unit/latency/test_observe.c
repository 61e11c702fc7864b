/*
 * Tests the path by which the control thread's latencies reach a snapshot (latency_observe() and
 * latency/store/inbox.c): it never waits for the sampler, and it loses nothing.
 */
#include "support/unit.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>

#include "base/thread.h"
#include "latency/latency.h"
#include "latency/store/inbox.h"
#include "support/source_fixture.h"

#define DEADLINE_S 60

__typeof__(histogram_stats) __wrap_histogram_stats, __real_histogram_stats;

static struct source_fixture *fixture;
static struct hold_history *history;
static struct latency *latency;
static atomic_bool blocks_next_sort;
static sem_t sampler_is_blocked, sampler_may_go_on, flood_is_done;

/* This is the sampler's slow step, which it takes under the store's lock. */
struct latency_stats __wrap_histogram_stats(struct histogram *histogram)
{
	if (atomic_exchange(&blocks_next_sort, false)) {
		sem_post(&sampler_is_blocked);
		sem_wait(&sampler_may_go_on);
	}
	return __real_histogram_stats(histogram);
}

static int set_up(void **state)
{
	static const struct settings settings = { .window_ns = 30 * NS_PER_S, .count = 2 };
	struct error error;

	source_fixture_set_up(state);
	fixture = *state;
	fixture->context.settings = &settings;
	history = hold_history_new();
	latency = latency_open(&fixture->context, history, &error);
	fixture->source = latency_source(latency);
	sem_init(&sampler_is_blocked, 0, 0);
	sem_init(&sampler_may_go_on, 0, 0);
	sem_init(&flood_is_done, 0, 0);
	return 0;
}

static int tear_down(void **state)
{
	source_fixture_tear_down(state);
	hold_history_free(history);
	return 0;
}

static bool wait_for(sem_t *semaphore)
{
	return sem_timedwait(semaphore, &(struct timespec){ .tv_sec = time(NULL) + DEADLINE_S }) ==
	       0;
}

static void *run_sampler(void *unused)
{
	source_fixture_sample(fixture, NULL, 0);
	return unused;
}

/* Does all that the control thread does, with more samples than the inbox keeps singly. */
static void *flood(void *unused)
{
	hold_history_record(history, 0, OFFLINE_RUNNING);
	latency_observe_in_flight(latency, "gate", 7);
	for (int i = 0; i < INBOX_MAX_SAMPLES + 10; i++)
		latency_observe(latency, "gate", METRIC_REQUEST, 100 * NS_PER_MS, 40);
	hold_history_record(history, 200 * NS_PER_MS, OFFLINE_HELD);
	/* The first of these spans the toggle, so it is neither running nor held. */
	latency_observe(latency, "gate", METRIC_REQUEST, 210 * NS_PER_MS, 20);
	latency_observe(latency, "gate", METRIC_REQUEST, 300 * NS_PER_MS, 8);
	sem_post(&flood_is_done);
	return unused;
}

TEST(observing_goes_on_while_the_sampler_is_stuck_and_loses_nothing)
{
	latency_observe(latency, "gate", METRIC_TTFT, NS_PER_MS, 1);
	blocks_next_sort = true;
	pthread_t sampler = thread_start("sampler", run_sampler, NULL);

	assert_true(wait_for(&sampler_is_blocked));
	pthread_t control = thread_start("control", flood, NULL);
	bool ended_first = wait_for(&flood_is_done);

	sem_post(&sampler_may_go_on);
	pthread_join(control, NULL);
	pthread_join(sampler, NULL);
	assert_true(ended_first);

	const struct latency_series *series = source_fixture_sample(fixture, NULL, 0)->latency;

	assert_int_equal(series->metric, METRIC_REQUEST);
	assert_int_equal(series->window.count, INBOX_MAX_SAMPLES + 12);
	assert_int_equal(series->recent.count, INBOX_MAX_SAMPLES + 12);
	assert_int_equal(series->running.count, INBOX_MAX_SAMPLES + 10);
	assert_int_equal(series->held.count, 1);
	assert_true(series->held.p50_ms.value == 8);
}

TEST(the_number_in_flight_stands_until_it_changes)
{
	latency_observe_in_flight(latency, "gate", 3);
	source_fixture_sample(fixture, NULL, 0);
	latency_observe(latency, "gate", METRIC_REQUEST, NS_PER_S, 5);
	assert_int_equal(source_fixture_sample(fixture, NULL, 0)->latency->in_flight.value, 3);
	latency_observe_in_flight(latency, "gate", 0);
	assert_int_equal(source_fixture_sample(fixture, NULL, 0)->latency->in_flight.value, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_FIXTURE(observing_goes_on_while_the_sampler_is_stuck_and_loses_nothing),
		WITH_FIXTURE(the_number_in_flight_stands_until_it_changes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
