/* Tests the queue from which events reach a snapshot: snapshot/events.h. */
#include "support/unit.h"

#include "snapshot/draft.h"
#include "snapshot/events.h"
#include "support/manual_clock.h"

#define QUEUE_LIMIT 4096

TEST(copying_keeps_an_event_and_its_time_and_moving_empties_the_queue)
{
	struct snapshot *draft = draft_new();
	struct manual_clock clock;

	manual_clock_init(&clock, 0);
	struct events *events = events_new(&clock.clock, NULL, NULL);

	events_add(events, EVENT_INFO, "suspended", 7, "job %d", 7);
	clock.now_ns = NS_PER_S;
	events_copy_to(events, draft);
	events_move_to(events, draft);
	events_move_to(events, draft);
	events_free(events);
	assert_int_equal(draft->event_count, 2);
	assert_string_equal(draft->events[1].text, "job 7");
	assert_int_equal(draft->events[1].time_ms, MANUAL_CLOCK_EPOCH_MS);
	snapshot_release(draft);
}

TEST(events_beyond_the_limit_are_counted_in_one_warning)
{
	struct events *events = events_new(&system_clock, NULL, NULL);
	struct snapshot *draft = draft_new();

	for (int i = 0; i < QUEUE_LIMIT + 3; i++)
		events_add(events, EVENT_INFO, "evicted", 0, "number %d", i);
	events_move_to(events, draft);
	events_move_to(events, draft);
	assert_int_equal(draft->event_count, QUEUE_LIMIT + 1);
	assert_contains(draft->events[QUEUE_LIMIT].text, "3 more events");
	events_free(events);
	snapshot_release(draft);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(copying_keeps_an_event_and_its_time_and_moving_empties_the_queue),
		cmocka_unit_test(events_beyond_the_limit_are_counted_in_one_warning),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
