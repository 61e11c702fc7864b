/* Tests which differences between snapshots become events, and how soon. */
#include "node/changes/changes.h"
#include "qos/text.h"
#include "snapshot/events.h"
#include "support/unit.h"

static struct events *events;
static struct source *source;
static struct queue queues[2] = { { .type = QUEUE_COMPUTE }, { .type = QUEUE_SDMA } };
static struct process process;
static char last_text[256];
static bool exports_kernels;

/* Samples at that time, with the process or without, and returns the kinds of the events. */
static const char *sample_event_kinds(int64_t seconds, bool is_present)
{
	static char kinds[256];
	struct snapshot *draft = draft_new();

	if (is_present)
		*ARENA_PUSH(draft->arena, draft->processes, draft->process_count) = process;
	source->fill(source, draft,
		     &(struct sample_request){ .now_ns = seconds * NS_PER_S,
					       .exports_kernels = exports_kernels });
	events_move_to(events, draft);
	kinds[0] = '\0';
	for (size_t i = 0; i < draft->event_count; i++)
		text_append(kinds, sizeof(kinds), "%s%s", i ? " " : "", draft->events[i].kind);
	if (draft->event_count)
		text_format(last_text, sizeof(last_text), "%s", draft->events[0].text);
	snapshot_release(draft);
	return kinds;
}

static int set_up(void **state)
{
	(void)state;
	events = events_new(&system_clock, NULL, NULL);
	source = changes_source_open(events, -1);
	process = (struct process){
		{ 7, 1 }, .state = PROCESS_BUSY, .queues = queues, .queue_count = 1
	};
	assert_string_equal(sample_event_kinds(0, true), "");
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	source->close(source);
	events_free(events);
	return 0;
}

TEST(a_reused_pid_is_another_process_and_starts_with_its_first_queue)
{
	process.id.start_time++;
	process.queue_count = 0;
	assert_string_equal(sample_event_kinds(1, true), "process-ended");
	process.queue_count = 1;
	assert_string_equal(sample_event_kinds(2, true), "process-started");
	assert_string_equal(sample_event_kinds(3, false), "process-ended");
}

TEST(churning_queues_are_reported_late_but_not_lost)
{
	process.queue_count = 2;
	assert_string_equal(sample_event_kinds(1, true), "queues-changed");
	process.queue_count = 1;
	assert_string_equal(sample_event_kinds(2, true), "");
	assert_string_equal(sample_event_kinds(11, true), "queues-changed");
	assert_string_equal(sample_event_kinds(30, true), "");
}

TEST(only_a_lasting_stall_is_reported)
{
	process.state = PROCESS_OFF_RUNLIST;
	assert_string_equal(sample_event_kinds(1, true), "");
	process.state = PROCESS_STALLED;
	assert_string_equal(sample_event_kinds(5, true), "");
	assert_string_equal(sample_event_kinds(15, true), "stalled");
	assert_string_equal(sample_event_kinds(30, true), "");
	process.state = PROCESS_BUSY;
	assert_string_equal(sample_event_kinds(31, true), "recovered");
}

/* The head has a name whenever the process's view is open, even without --kernels. */
TEST(a_stall_names_its_kernel_only_on_request)
{
	queues[0].head = &(struct queue_head){ PACKET_DISPATCH, .kernel = "all_reduce" };
	for (int64_t round = 0; round < 2; round++) {
		exports_kernels = !round;
		process.state = PROCESS_STALLED;
		sample_event_kinds(100 * round + 1, true);
		assert_string_equal(sample_event_kinds(100 * round + 20, true), "stalled");
		assert_int_equal(strstr(last_text, "all_reduce") != NULL, exports_kernels);
		process.state = PROCESS_BUSY;
		sample_event_kinds(100 * round + 21, true);
	}
	queues[0].head = NULL;
}

TEST(a_stall_rules_out_an_eviction_only_if_the_runlist_is_known)
{
	process.state = PROCESS_STALLED;
	sample_event_kinds(1, true);
	assert_string_equal(sample_event_kinds(11, true), "stalled");
	assert_contains(last_text, "or an eviction");
	process.state = PROCESS_OFF_RUNLIST;
	sample_event_kinds(12, true);
	assert_string_equal(sample_event_kinds(14, true), "off-runlist");
	process.state = PROCESS_STALLED;
	sample_event_kinds(15, true);
	assert_string_equal(sample_event_kinds(30, true), "");
	queues[0].in_runlist = known_bool(true);
	sample_event_kinds(31, true);
	assert_string_equal(sample_event_kinds(41, true), "stalled");
	assert_contains(last_text, "a barrier or a hang");
	queues[0].in_runlist.known = false;
}

TEST(a_scripts_hold_is_reported_but_not_a_governors)
{
	struct hold hold = { .kind = "governor" };

	process.hold = &hold;
	assert_string_equal(sample_event_kinds(1, true), "");
	hold.kind = "script";
	assert_string_equal(sample_event_kinds(2, true), "held-elsewhere");
	process.hold = NULL;
	assert_string_equal(sample_event_kinds(3, true), "released-elsewhere");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_FIXTURE(a_reused_pid_is_another_process_and_starts_with_its_first_queue),
		WITH_FIXTURE(churning_queues_are_reported_late_but_not_lost),
		WITH_FIXTURE(only_a_lasting_stall_is_reported),
		WITH_FIXTURE(a_stall_names_its_kernel_only_on_request),
		WITH_FIXTURE(a_stall_rules_out_an_eviction_only_if_the_runlist_is_known),
		WITH_FIXTURE(a_scripts_hold_is_reported_but_not_a_governors),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
