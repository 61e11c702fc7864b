/* Tests the governor's policies, which are pure functions of events and time. */
#include "control/governor/policy.h"
#include "support/unit.h"

#define MS NS_PER_MS
#define S NS_PER_S
#define FEED(...) policy_step(&policy, &(struct policy_event){ __VA_ARGS__ }, now_ns)
#define assert_decides(suspends, why)                                                              \
	do {                                                                                       \
		assert_int_equal(policy.decision.reason, (why));                                   \
		assert_int_equal(policy.decision.suspend, (suspends));                             \
	} while (0)

static struct policy policy;
static int64_t now_ns;
static struct request_progress requests[8];

static void start_policy(enum policy_kind kind, int64_t tpot_ns)
{
	struct policy_config config = {
		kind, { [METRIC_TTFT] = 100 * MS, [METRIC_TPOT] = tpot_ns }, 0.01, .toggle_ns = MS
	};

	now_ns = 1000 * S;
	policy_init(&policy, &config);
}

static void start_gated(enum policy_kind kind, int64_t tpot_ns)
{
	start_policy(kind, tpot_ns);
	FEED(.type = POLICY_GATE_OPENED);
}

/* Lets time pass, and gives the policy a tick only at the moments for which it asked. */
static void pass_time(int64_t span_ns)
{
	int64_t end_ns = now_ns + span_ns;

	while (policy.decision.next_ns <= end_ns) {
		assert_true(policy.decision.next_ns > now_ns);
		now_ns = policy.decision.next_ns;
		FEED(.type = POLICY_TICK);
	}
	now_ns = end_ns;
}

static void report_step(int64_t after_ns, int index, enum request_step step)
{
	pass_time(after_ns);
	request_progress_record(&requests[index], step, now_ns);
	FEED(POLICY_REQUEST, .request = &requests[index], .step = step);
}

static void serve_requests(int count, int64_t each_ns)
{
	while (count--) {
		report_step(100 * MS, 0, REQUEST_BEGIN);
		report_step(each_ns, 0, REQUEST_END);
	}
}

/* Feeds the next scrape. A negative @tokens stands for a page without a token counter. */
static void report_scrape(int64_t in_flight, double tokens)
{
	pass_time(GAUGE_INTERVAL_NS);
	FEED(POLICY_SCRAPE, .counts = { known_int(in_flight), { tokens >= 0, tokens } });
}

static void sample_seconds(int seconds, double ratio)
{
	while (seconds--) {
		FEED(POLICY_LATENCY, .counted = { 10, ratio > 1 }, .worst_ratio = ratio);
		pass_time(S);
	}
}

TEST(the_gate_holds_while_anything_is_in_flight)
{
	start_gated(POLICY_GATE, 10 * MS);
	assert_decides(false, REASON_IDLE);
	report_step(MS, 0, REQUEST_BEGIN);
	report_step(MS, 1, REQUEST_BEGIN);
	report_step(MS, 1, REQUEST_FIRST);
	report_step(MS, 0, REQUEST_END);
	assert_decides(true, REASON_IN_FLIGHT);
	report_step(60 * S, 1, REQUEST_LAPSED);
	assert_decides(false, REASON_IDLE);
	assert_int_equal(policy.budget.recent.requests, 1);
}

TEST(linger_counts_from_the_last_request)
{
	start_gated(POLICY_GATE, 0);
	policy.config.linger_ns = 10 * MS;
	report_step(0, 0, REQUEST_BEGIN);
	report_step(MS, 0, REQUEST_END);
	report_step(9 * MS, 0, REQUEST_BEGIN);
	report_step(MS, 0, REQUEST_END);
	pass_time(9 * MS);
	assert_decides(true, REASON_LINGER);
	pass_time(MS);
	assert_decides(false, REASON_IDLE);
}

TEST(toggles_stall_a_tenth_of_the_time_at_most_and_no_suspend_waits)
{
	int toggles = 0;

	start_gated(POLICY_GATE, 0);
	for (int i = 0; i < 100; i++)
		FEED(POLICY_TOGGLED, .stall_ns = 5 * MS);
	for (int i = 0; i < 2500; i++) {
		pass_time(3 * MS);
		toggles += policy.decision.suspend ? 0 : 2;
		report_step(0, 0, REQUEST_BEGIN);
		assert_true(policy.decision.suspend);
		report_step(MS, 0, REQUEST_END);
	}
	assert_in_range(toggles, 200, 200 + 22);
	pass_time(S);
	assert_decides(false, REASON_IDLE);
}

TEST(one_slow_toggle_hardly_moves_the_cost)
{
	start_gated(POLICY_GATE, 0);
	FEED(POLICY_TOGGLED, .stall_ns = 2 * S);
	assert_in_range(policy.toggle_ns, MS, 2 * MS);
}

TEST(pacing_holds_for_first_tokens_and_while_late)
{
	start_gated(POLICY_AUTO, 10 * MS);
	report_step(0, 0, REQUEST_BEGIN);
	assert_int_equal(policy.decision.acting, POLICY_PACE);
	assert_decides(true, REASON_FIRST_TOKEN);
	report_step(50 * MS, 0, REQUEST_FIRST);
	for (int step = 0; step < 5; step++)
		report_step(12 * MS, 0, REQUEST_TOKEN);
	assert_decides(false, REASON_ON_PACE);
	report_step(12 * MS, 0, REQUEST_TOKEN);
	for (int step = 0; step < 11; step++)
		report_step(6 * MS, 0, REQUEST_TOKEN);
	assert_decides(true, REASON_LATE);
	report_step(6 * MS, 0, REQUEST_TOKEN);
	assert_decides(false, REASON_ON_PACE);
	pass_time(28 * MS);
	assert_decides(true, REASON_NO_TOKENS);
}

TEST(a_batch_lags_no_more_than_one_stream)
{
	start_gated(POLICY_PACE, 10 * MS);
	for (int i = 0; i < 8; i++) {
		report_step(0, i, REQUEST_BEGIN);
		report_step(0, i, REQUEST_FIRST);
	}
	for (int i = 0; i < 8; i++)
		report_step(i ? 0 : 12 * MS, i, REQUEST_TOKEN);
	assert_int_equal(policy.gates[0].lag.behind_ns, 4 * MS);
	for (int i = 0; i < 8; i++)
		report_step(0, i, REQUEST_END);
	assert_int_equal(policy.gates[0].lag.behind_ns, 0);
}

TEST(one_clients_tokens_do_not_hide_anothers_stall)
{
	start_gated(POLICY_PACE, 10 * MS);
	for (enum request_step step = REQUEST_BEGIN; step <= REQUEST_FIRST; step++) {
		report_step(0, 0, step);
		request_progress_record(&requests[1], step, now_ns);
		FEED(POLICY_REQUEST, .request = &requests[1], .step = step, .client = 1);
	}
	for (int step = 0; step < 5; step++)
		report_step(6 * MS, 0, REQUEST_TOKEN);
	assert_decides(true, REASON_NO_TOKENS);
	assert_int_equal(policy_in_flight(&policy, now_ns).value, 2);
}

TEST(pacing_needs_a_limit_and_an_unspent_budget)
{
	start_gated(POLICY_PACE, 0);
	assert_int_equal(policy.decision.acting, POLICY_GATE);
	start_gated(POLICY_PACE, 10 * MS);
	serve_requests(2, 200 * MS);
	assert_false(policy.budget.is_exceeded);
	serve_requests(1, 200 * MS);
	report_step(0, 1, REQUEST_BEGIN);
	report_step(MS, 1, REQUEST_FIRST);
	assert_decides(true, REASON_BUDGET);
	report_step(MS, 1, REQUEST_END);
	assert_decides(false, REASON_IDLE);
	serve_requests(300, MS);
	assert_false(policy.budget.is_exceeded);
}

TEST(misses_under_full_protection_are_not_blamed_on_offline_work)
{
	start_gated(POLICY_GATE, 0);
	serve_requests(95, 250 * MS);
	assert_false(policy.budget.is_unreachable);
	serve_requests(10, 250 * MS);
	assert_true(policy.budget.is_unreachable);
	report_step(0, 0, REQUEST_BEGIN);
	assert_decides(true, REASON_IN_FLIGHT);
	report_step(0, 0, REQUEST_END);
	serve_requests(1000, MS);
	assert_false(policy.budget.is_unreachable);
}

TEST(the_gauge_paces_by_the_token_counter)
{
	start_policy(POLICY_AUTO, 10 * MS);
	report_scrape(0, 0);
	assert_decides(false, REASON_IDLE);
	report_scrape(2, 0);
	assert_decides(true, REASON_NO_TOKENS);
	report_scrape(2, 20);
	assert_decides(false, REASON_ON_PACE);
	report_scrape(2, 24);
	assert_decides(true, REASON_LATE);
	report_scrape(2, 60);
	assert_decides(false, REASON_ON_PACE);
	/* The counter goes back, as when the server restarts. */
	report_scrape(2, 5);
	assert_decides(true, REASON_NO_TOKENS);
	assert_int_equal(policy.gauges[0].lag.behind_ns, 0);
	report_scrape(2, -1);
	assert_decides(true, REASON_IN_FLIGHT);
}

TEST(the_busier_of_two_servers_decides)
{
	start_policy(POLICY_GAUGE, 0);
	FEED(POLICY_SCRAPE, .gauge = 1, .counts.in_flight = known_int(3));
	report_scrape(0, -1);
	assert_decides(true, REASON_IN_FLIGHT);
	assert_int_equal(policy_in_flight(&policy, now_ns).value, 3);
}

TEST(a_lost_signal_protects_for_ten_seconds_if_it_was_busy)
{
	for (int busy = 0; busy <= 1; busy++) {
		start_policy(POLICY_AUTO, 0);
		report_scrape(busy, -1);
		report_scrape(busy, -1);
		pass_time(S - 1);
		assert_int_equal(policy.decision.acting, POLICY_GAUGE);
		pass_time(10 * S);
		assert_decides(busy, busy ? REASON_LOST_WHILE_BUSY : REASON_NO_SIGNAL);
		pass_time(1);
		assert_decides(false, REASON_NO_SIGNAL);
		assert_false(policy_in_flight(&policy, now_ns).known);
	}
}

TEST(the_next_signal_takes_over)
{
	start_gated(POLICY_AUTO, 0);
	report_scrape(1, -1);
	assert_decides(false, REASON_IDLE);
	FEED(.type = POLICY_GATE_CLOSED);
	assert_decides(true, REASON_IN_FLIGHT);
	sample_seconds(10, 0.1);
	assert_int_equal(policy.decision.acting, POLICY_DUTY);
	FEED(.type = POLICY_GATE_OPENED);
	assert_decides(false, REASON_IDLE);
	/* The gate's own last latencies must not start a duty cycle. */
	FEED(.type = POLICY_GATE_CLOSED);
	sample_seconds(1, 0.1);
	assert_decides(false, REASON_NO_SIGNAL);
}

TEST(the_duty_cycle_rises_slowly_halves_and_waits_out_silence)
{
	int running_ms = 0;

	start_policy(POLICY_DUTY, 0);
	sample_seconds(1, 0.5);
	assert_decides(true, REASON_BETWEEN_SLICES);
	sample_seconds(39, 0.5);
	sample_seconds(1, 0.8);
	pass_time(200 * S);
	for (int ms = 0; ms < 1000; ms++) {
		pass_time(MS);
		running_ms += !policy.decision.suspend;
	}
	assert_in_range(running_ms, 195, 205);
	pass_time(100 * S);
	assert_decides(false, REASON_NO_SIGNAL);
	sample_seconds(1, 0.1);
	assert_true(policy.duty.share < 0.011);
}

static void report_queues(int64_t after_ns, enum queues_state queues)
{
	pass_time(after_ns);
	FEED(POLICY_QUEUES, .queues = queues);
}

static int count_running_ms(int span_ms)
{
	int running_ms = 0;

	while (span_ms--) {
		pass_time(MS);
		running_ms += !policy.decision.suspend;
	}
	return running_ms;
}

TEST(activity_holds_while_the_queues_have_work_and_needs_nothing_else)
{
	start_policy(POLICY_AUTO, 0);
	assert_true(policy_wants_queues(&policy));
	report_queues(0, QUEUES_IDLE);
	assert_int_equal(policy.decision.acting, POLICY_ACTIVITY);
	assert_decides(false, REASON_QUEUES_IDLE);
	report_scrape(0, -1);
	assert_false(policy_wants_scrapes(&policy));
	report_queues(MS, QUEUES_BUSY);
	assert_decides(true, REASON_QUEUES_BUSY);
	report_queues(20 * S, QUEUES_IDLE);
	assert_decides(false, REASON_QUEUES_IDLE);
	report_queues(S, QUEUES_BUSY);
	report_queues(MS, QUEUES_UNKNOWN);
	assert_decides(true, REASON_LOST_WHILE_BUSY);
	pass_time(10 * S);
	assert_decides(false, REASON_NO_SIGNAL);
}

TEST(each_policy_falls_back_in_order)
{
	static const struct {
		enum policy_kind asked, with_all, without_gate, without_queues;
	} cases[] = {
		{ POLICY_AUTO, POLICY_GATE, POLICY_ACTIVITY, POLICY_GAUGE },
		{ POLICY_GATE, POLICY_GATE, POLICY_ACTIVITY, POLICY_GAUGE },
		{ POLICY_ACTIVITY, POLICY_ACTIVITY, POLICY_ACTIVITY, POLICY_GAUGE },
		{ POLICY_GAUGE, POLICY_GAUGE, POLICY_GAUGE, POLICY_GAUGE },
	};

	for_each(each, cases, ARRAY_SIZE(cases)) {
		start_gated(each->asked, 0);
		report_scrape(0, -1);
		report_queues(0, QUEUES_IDLE);
		assert_int_equal(policy.decision.acting, each->with_all);
		assert_int_equal(policy_wants_queues(&policy), each->asked == POLICY_ACTIVITY);
		assert_int_equal(FEED(.type = POLICY_GATE_CLOSED).acting, each->without_gate);
		report_queues(0, QUEUES_UNKNOWN);
		assert_int_equal(policy.decision.acting, each->without_queues);
		assert_true(policy_wants_scrapes(&policy));
	}
}

TEST(activity_learns_not_to_resume_between_two_steps)
{
	int resumes = 0;

	start_policy(POLICY_ACTIVITY, 0);
	for (int step = 0; step < 1000; step++) {
		report_queues(0, QUEUES_BUSY);
		report_queues(25 * MS, QUEUES_IDLE);
		resumes += count_running_ms(3) > 0;
	}
	assert_in_range(resumes, 1, 3);
	assert_in_range(count_running_ms(100), 98, 100);
	for (int request = 0; request < 200; request++) {
		report_queues(100 * MS, QUEUES_BUSY);
		report_queues(20 * MS, QUEUES_IDLE);
	}
	assert_decides(false, REASON_QUEUES_IDLE);
}

TEST(the_slice_of_busy_time_needs_evidence_and_ends_with_two_misses)
{
	start_policy(POLICY_ACTIVITY, 0);
	report_queues(0, QUEUES_BUSY);
	for (int second = 0; second < 100; second++) {
		FEED(POLICY_LATENCY, .counted = { 1, 0 }, .worst_ratio = 0.5);
		pass_time(S);
	}
	assert_in_range(count_running_ms(1000), 95, 105);
	sample_seconds(1, 1.1);
	assert_in_range(count_running_ms(1000), 45, 60);
	sample_seconds(1, 1.1);
	sample_seconds(20, 0.1);
	assert_int_equal(count_running_ms(1000), 0);
	sample_seconds(20, 0.1);
	assert_true(count_running_ms(1000) > 0);
}

TEST(activity_paces_only_by_tokens_of_the_present_work)
{
	start_policy(POLICY_AUTO, 10 * MS);
	report_queues(0, QUEUES_IDLE);
	report_scrape(0, 0);
	assert_true(policy_wants_scrapes(&policy));
	report_queues(0, QUEUES_BUSY);
	report_scrape(0, 0);
	assert_decides(true, REASON_NO_TOKENS);
	report_scrape(2, 20);
	assert_decides(false, REASON_ON_PACE);
	report_scrape(2, 24);
	assert_decides(true, REASON_LATE);
	report_scrape(2, 60);
	report_queues(MS, QUEUES_IDLE);
	report_queues(30 * MS, QUEUES_BUSY);
	assert_decides(true, REASON_NO_TOKENS);
}

TEST(a_whole_reply_goes_by_the_queues_and_misses_no_first_token)
{
	start_gated(POLICY_AUTO, 10 * MS);
	report_step(0, 0, REQUEST_BEGIN);
	assert_false(policy_wants_queues(&policy));
	report_step(0, 0, REQUEST_WHOLE);
	assert_true(policy_wants_queues(&policy));
	pass_time(S);
	assert_decides(true, REASON_IN_FLIGHT);
	report_queues(0, QUEUES_BUSY);
	assert_decides(true, REASON_QUEUES_BUSY);
	report_queues(S, QUEUES_IDLE);
	assert_decides(false, REASON_QUEUES_IDLE);
	report_queues(S, QUEUES_BUSY);
	report_step(0, 1, REQUEST_BEGIN);
	assert_decides(true, REASON_FIRST_TOKEN);
	report_step(MS, 1, REQUEST_FIRST);
	assert_decides(false, REASON_ON_PACE);
	report_step(MS, 0, REQUEST_END);
	assert_int_equal(policy.budget.recent.misses + policy.gates[0].whole, 0);
}

static void scrape_for(int64_t span_ns, enum gauge_refresh refresh, int64_t in_flight,
		       double tokens)
{
	for (; span_ns > 0; span_ns -= GAUGE_INTERVAL_NS) {
		pass_time(GAUGE_INTERVAL_NS);
		FEED(POLICY_SCRAPE,
		     .counts = { known_int(in_flight), { tokens >= 0, tokens }, refresh });
	}
}

TEST(a_blind_gauge_gives_way_to_the_duty_cycle_once_requests_miss)
{
	for (enum gauge_refresh refresh = GAUGE_AT_ONCE; refresh <= GAUGE_AFTER_STEP; refresh++) {
		start_policy(POLICY_AUTO, 0);
		for (int request = 0; request < 150; request++) {
			scrape_for(300 * MS, refresh, 0, -1);
			FEED(POLICY_LATENCY, .counted = { 1, 1 }, .worst_ratio = 3,
			     .began_ns = now_ns - 300 * MS);
			assert_int_equal(policy.decision.suspend,
					 refresh == GAUGE_AFTER_STEP && request > 0);
			assert_false(policy.budget.misses_alone);
		}
	}
}

TEST(a_gauge_that_is_stuck_or_late_is_checked_against_the_tokens)
{
	start_policy(POLICY_GAUGE, 0);
	scrape_for(S, GAUGE_EVERY_40_STEPS, 0, 0);
	scrape_for(1, GAUGE_EVERY_40_STEPS, 0, 2);
	assert_decides(true, REASON_IN_FLIGHT);
	scrape_for(5 * S, GAUGE_EVERY_40_STEPS, 1, 40);
	assert_decides(true, REASON_IN_FLIGHT);
	scrape_for(1, GAUGE_EVERY_40_STEPS, 1, 40);
	assert_decides(false, REASON_GAUGE_STUCK);
	scrape_for(1, GAUGE_EVERY_40_STEPS, 1, 41);
	assert_decides(true, REASON_IN_FLIGHT);

	start_policy(POLICY_GAUGE, 0);
	scrape_for(100 * S, GAUGE_AT_ONCE, 1, -1);
	assert_decides(true, REASON_IN_FLIGHT);
}

TEST(a_page_that_waits_for_a_step_means_busy)
{
	start_policy(POLICY_GAUGE, 0);
	scrape_for(S, GAUGE_SILENT_IN_STEP, 0, -1);
	assert_decides(false, REASON_IDLE);
	pass_time(150 * MS);
	assert_int_equal(count_running_ms(4000), 0);
	assert_decides(true, REASON_PAGE_SILENT);
	scrape_for(1, GAUGE_SILENT_IN_STEP, 0, -1);
	assert_decides(false, REASON_IDLE);
	pass_time(10 * S);
	assert_decides(false, REASON_NO_SIGNAL);
}

/* Serves requests of @each_ns, from which the jobs leave the GPU after @shared_ns. */
static bool clears_offline_work(int64_t each_ns, int64_t shared_ns)
{
	start_gated(POLICY_GATE, 0);
	for (int i = 0; i < 200; i++) {
		report_step(100 * MS, 0, REQUEST_BEGIN);
		pass_time(shared_ns);
		policy_note_jobs(&policy, true, now_ns);
		report_step(each_ns - shared_ns, 0, REQUEST_END);
		policy_note_jobs(&policy, false, now_ns);
	}
	assert_true(policy.budget.is_unreachable);
	return policy.budget.misses_alone;
}

TEST(offline_work_is_cleared_only_if_it_really_was_off_the_gpu)
{
	assert_true(clears_offline_work(250 * MS, MS));
	assert_false(clears_offline_work(250 * MS, 200 * MS));
	/* The wait for the suspend is all that these requests miss by. */
	assert_false(clears_offline_work(101 * MS, 2 * MS));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_gate_holds_while_anything_is_in_flight),
		cmocka_unit_test(linger_counts_from_the_last_request),
		cmocka_unit_test(toggles_stall_a_tenth_of_the_time_at_most_and_no_suspend_waits),
		cmocka_unit_test(one_slow_toggle_hardly_moves_the_cost),
		cmocka_unit_test(pacing_holds_for_first_tokens_and_while_late),
		cmocka_unit_test(a_batch_lags_no_more_than_one_stream),
		cmocka_unit_test(one_clients_tokens_do_not_hide_anothers_stall),
		cmocka_unit_test(pacing_needs_a_limit_and_an_unspent_budget),
		cmocka_unit_test(misses_under_full_protection_are_not_blamed_on_offline_work),
		cmocka_unit_test(the_gauge_paces_by_the_token_counter),
		cmocka_unit_test(the_busier_of_two_servers_decides),
		cmocka_unit_test(a_lost_signal_protects_for_ten_seconds_if_it_was_busy),
		cmocka_unit_test(the_next_signal_takes_over),
		cmocka_unit_test(the_duty_cycle_rises_slowly_halves_and_waits_out_silence),
		cmocka_unit_test(activity_holds_while_the_queues_have_work_and_needs_nothing_else),
		cmocka_unit_test(each_policy_falls_back_in_order),
		cmocka_unit_test(activity_learns_not_to_resume_between_two_steps),
		cmocka_unit_test(the_slice_of_busy_time_needs_evidence_and_ends_with_two_misses),
		cmocka_unit_test(activity_paces_only_by_tokens_of_the_present_work),
		cmocka_unit_test(a_whole_reply_goes_by_the_queues_and_misses_no_first_token),
		cmocka_unit_test(a_blind_gauge_gives_way_to_the_duty_cycle_once_requests_miss),
		cmocka_unit_test(a_gauge_that_is_stuck_or_late_is_checked_against_the_tokens),
		cmocka_unit_test(a_page_that_waits_for_a_step_means_busy),
		cmocka_unit_test(offline_work_is_cleared_only_if_it_really_was_off_the_gpu),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
