/*
 * Runs the verdicts on a modelled node with two services. "chat" shares its GPU with the jobs 41,
 * which slows it down, and 42, which does not. "embed" shares its GPU with job 43.
 */
#include "support/unit.h"

#include <math.h>

#include "control/admin/merge_latency.h"
#include "latency/verdict/verdict_events.h"
#include "latency/verdict/verdict_source.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "snapshot/events.h"
#include "support/manual_clock.h"

#define FIRST_JOB 41
#define JOB_COUNT 4
#define CULPRIT 41
#define BYSTANDER 42
#define ELSEWHERE 43
#define ALONE 44

static struct verdict_bench {
	struct manual_clock clock;
	struct hold_history *hold_history;
	struct store *store;
	struct events *events;
	struct source *verdicts, *announcer;
	unsigned short seed[3];
	int64_t held_since_ns[JOB_COUNT]; /* 0 while the job runs */
	const char *hold_kind;
	int requests_per_s;
	bool is_scraped; /* only counts and coarse buckets are known */
	bool has_gate;	 /* both services are clients of the gate, whose source has all requests */
	struct snapshot *last;
	struct strbuf announced;
} bench;

static void add_requests(const char *source, double typical_ms)
{
	struct sample_period period = { true, bench.clock.now_ns, bench.clock.now_ns };
	struct bucket buckets[] = { { 1, 0 }, { 1000, 0 }, { INFINITY, 0 } };
	struct histogram counted = { 0 };
	double sum_ms = 0;

	for (int i = 0; i < bench.requests_per_s; i++) {
		double ms = typical_ms * (0.9 + 0.2 * erand48(bench.seed));

		sum_ms += ms;
		buckets[1].count = buckets[2].count = i + 1;
		if (!bench.is_scraped)
			store_add(bench.store, source, METRIC_REQUEST, period, ms);
	}
	if (bench.is_scraped) {
		histogram_add_counted(&counted, bench.requests_per_s, sum_ms, buckets, 3);
		store_add_histogram(bench.store, source, METRIC_REQUEST, period, &counted);
		histogram_clear(&counted);
	}
}

static void add_node(struct snapshot *draft)
{
	static int beside_chat[] = { CULPRIT, BYSTANDER }, beside_embed[] = { ELSEWHERE };
	static const char *sources[] = { "chat.log", "embed.log" };
	static struct service services[] = {
		{ .name = "chat",
		  .shares_with = beside_chat,
		  .shares_with_count = 2,
		  .sources = &sources[0],
		  .source_count = 1 },
		{ .name = "embed",
		  .shares_with = beside_embed,
		  .shares_with_count = 1,
		  .sources = &sources[1],
		  .source_count = 1 },
	};

	for_each(service, services, ARRAY_SIZE(services))
		service->gate_client_count = bench.has_gate;
	draft->services = services;
	draft->service_count = ARRAY_SIZE(services);
	for (int i = 0; i < JOB_COUNT; i++) {
		struct process *job =
			ARENA_PUSH(draft->arena, draft->processes, draft->process_count);

		job->id.pid = FIRST_JOB + i;
		if (!bench.held_since_ns[i])
			continue;
		job->hold = arena_alloc(draft->arena, sizeof(*job->hold));
		job->hold->kind = bench.hold_kind;
		job->hold->held_ms =
			known_int((bench.clock.now_ns - bench.held_since_ns[i]) / NS_PER_MS);
	}
}

static void run_for(int seconds)
{
	while (seconds--) {
		bench.clock.now_ns += NS_PER_S;
		int64_t now_ns = bench.clock.now_ns;
		struct sample_request request = { .now_ns = now_ns };

		snapshot_release(bench.last);
		bench.last = draft_new();
		bench.last->time_ms = clock_wall_ms(&bench.clock.clock);
		add_requests("chat.log", bench.held_since_ns[0] ? 50 : 125);
		add_requests("embed.log", 10);
		if (bench.has_gate)
			add_requests(GATE_SOURCE, bench.held_since_ns[0] ? 30 : 70);
		store_report(bench.store, request.now_ns, &(struct slo_tracker){ 0 }, bench.last);
		add_node(bench.last);
		bench.verdicts->fill(bench.verdicts, bench.last, &request);
		bench.announcer->fill(bench.announcer, bench.last, &request);
		events_move_to(bench.events, bench.last);
		for_each(event, bench.last->events, bench.last->event_count)
			strbuf_append_item(&bench.announced, "|", "%s", event->text);
	}
}

static void set_held(int pid, bool is_held)
{
	bench.held_since_ns[pid - FIRST_JOB] = is_held ? bench.clock.now_ns : 0;
}

static const struct verdict *get_verdict(int pid)
{
	for (size_t i = bench.last->verdict_count; i-- > 0;)
		if (bench.last->verdicts[i].pid == pid)
			return &bench.last->verdicts[i];
	fail_msg("no verdict on %d", pid);
	abort();
}

static int set_up(void **state)
{
	(void)state;
	bench = (struct verdict_bench){ .seed = { 1, 5, 8 },
					.hold_kind = "console",
					.requests_per_s = 30 };
	manual_clock_init(&bench.clock, NS_PER_S);
	bench.hold_history = hold_history_new();
	bench.store = store_new(bench.hold_history, 30 * NS_PER_S);
	bench.events = events_new(&bench.clock.clock, NULL, NULL);
	bench.verdicts = verdict_source_open(bench.store);
	bench.announcer = verdict_events_source_open(bench.events);
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	bench.verdicts->close(bench.verdicts);
	bench.announcer->close(bench.announcer);
	snapshot_release(bench.last);
	events_free(bench.events);
	store_free(bench.store);
	hold_history_free(bench.hold_history);
	return 0;
}

TEST(holding_the_cause_helps_while_it_lasts_and_when_it_ends)
{
	run_for(60);
	set_held(CULPRIT, true);
	run_for(2);
	assert_string_equal(get_verdict(CULPRIT)->text, "holding 41: too few requests to tell");
	run_for(20);
	assert_false(get_verdict(CULPRIT)->ended);
	assert_int_equal(get_verdict(CULPRIT)->service_count, 1);
	assert_string_equal(get_verdict(CULPRIT)->services[0].service, "chat");
	assert_int_equal(get_verdict(CULPRIT)->services[0].before_ms, 30000);
	set_held(CULPRIT, false);
	run_for(30);
	assert_true(get_verdict(CULPRIT)->ended);
	assert_string_equal(bench.announced.text,
			    "so far, holding 41 helped: p99 fell from 137 to 55 ms|"
			    "holding 41 helped: p99 fell from 137 to 55 ms");
	run_for(40);
	assert_int_equal(bench.last->verdict_count, 0);
}

TEST(each_hold_is_judged_alone_however_they_follow_or_overlap)
{
	run_for(30);
	set_held(CULPRIT, true);
	run_for(10);
	set_held(CULPRIT, false);
	run_for(1);
	set_held(BYSTANDER, true);
	run_for(10);
	assert_string_equal(get_verdict(BYSTANDER)->text,
			    "holding 42 made no difference: p99 137 ms before, 137 ms held");
	set_held(CULPRIT, true);
	set_held(ELSEWHERE, true);
	set_held(ALONE, true);
	run_for(60);
	assert_int_equal(get_verdict(BYSTANDER)->outcome, VERDICT_NO_DIFFERENCE);
	assert_contains(get_verdict(CULPRIT)->text, "holding 41 helped");
	assert_int_equal(get_verdict(ELSEWHERE)->outcome, VERDICT_NO_DIFFERENCE);
	assert_string_equal(get_verdict(ELSEWHERE)->services[0].service, "embed");
	assert_int_equal(get_verdict(ALONE)->outcome, VERDICT_NO_SERVICE);
}

TEST(a_verdict_names_what_else_changed)
{
	run_for(30);
	set_held(CULPRIT, true);
	set_held(BYSTANDER, true);
	bench.requests_per_s = 12;
	run_for(10);
	assert_contains(get_verdict(BYSTANDER)->text, "holding 42 and 1 more job helped");
	assert_contains(get_verdict(BYSTANDER)->text, "requests also fell, from 30 to 12 a second");
}

TEST(coarse_buckets_hide_no_gain)
{
	bench.is_scraped = true;
	run_for(30);
	set_held(CULPRIT, true);
	run_for(30);
	assert_string_equal(get_verdict(CULPRIT)->text,
			    "holding 41 helped: mean fell from 125 to 50 ms");
}

TEST(the_governor_gets_none_and_a_hold_without_a_past_proves_nothing)
{
	bench.hold_kind = "governor";
	set_held(CULPRIT, true);
	run_for(1);
	assert_int_equal(bench.last->verdict_count, 0);
	bench.hold_kind = "script";
	run_for(30);
	assert_string_equal(get_verdict(CULPRIT)->text,
			    "holding 41: too few requests to tell; too few came before it");
}

TEST(the_sum_of_the_gates_services_is_not_judged_as_another)
{
	bench.has_gate = true;
	run_for(60);
	set_held(CULPRIT, true);
	set_held(ALONE, true);
	run_for(20);
	assert_int_equal(get_verdict(CULPRIT)->service_count, 1);
	assert_int_equal(get_verdict(ALONE)->outcome, VERDICT_NO_SERVICE);
}

TEST(a_console_takes_the_verdict_of_serve_unless_only_its_own_can_tell)
{
	static const enum verdict_outcome cases[][3] = {
		{ VERDICT_TOO_FEW, VERDICT_HELPED, VERDICT_HELPED },
		{ VERDICT_HELPED, VERDICT_NO_DIFFERENCE, VERDICT_NO_DIFFERENCE },
		{ VERDICT_NO_DIFFERENCE, VERDICT_TOO_FEW, VERDICT_NO_DIFFERENCE },
		{ VERDICT_TOO_FEW, VERDICT_NO_SERVICE, VERDICT_TOO_FEW },
		{ VERDICT_NO_SERVICE, VERDICT_TOO_FEW, VERDICT_TOO_FEW },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct snapshot *own = draft_new(), *other = draft_new();

		*ARENA_PUSH(own->arena, own->verdicts, own->verdict_count) =
			(struct verdict){ .pid = 41, .time_ms = 1000, .outcome = cases[i][0] };
		*ARENA_PUSH(other->arena, other->verdicts, other->verdict_count) =
			(struct verdict){ .pid = 41, .time_ms = 1020, .outcome = cases[i][1] };
		merge_latency(own, other, false);
		assert_int_equal(own->verdict_count, 1);
		assert_int_equal(own->verdicts[0].outcome, cases[i][2]);
		snapshot_release(own);
		snapshot_release(other);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_FIXTURE(holding_the_cause_helps_while_it_lasts_and_when_it_ends),
		WITH_FIXTURE(each_hold_is_judged_alone_however_they_follow_or_overlap),
		WITH_FIXTURE(a_verdict_names_what_else_changed),
		WITH_FIXTURE(coarse_buckets_hide_no_gain),
		WITH_FIXTURE(the_governor_gets_none_and_a_hold_without_a_past_proves_nothing),
		WITH_FIXTURE(the_sum_of_the_gates_services_is_not_judged_as_another),
		cmocka_unit_test(a_console_takes_the_verdict_of_serve_unless_only_its_own_can_tell),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
