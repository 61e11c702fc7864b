/*
 * Tests the live governor on the real control code, with a made-up node and holders that reply only
 * when the test lets them. SERVER is online. LONE and the job of RANK and OTHER_RANK are offline
 * and share its GPU, while ELSEWHERE is offline on another GPU.
 */
#include <signal.h>

#include "control/actions/preflight_facts.h"
#include "control/activity/service_queues.h"
#include "control/governor/governor.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "snapshot/events.h"
#include "support/control_bench.h"
#include "support/fake_holders.h"
#include "support/unit.h"

#define MS NS_PER_MS
#define S NS_PER_S

enum {
	SERVER = 10,
	LONE = 20,
	RANK = 30,
	OTHER_RANK = 31,
	ELSEWHERE = 40,
	NEWCOMER = 50
};

static struct control_bench bench;
static struct governor *governor;
static struct governor_client *client;
static struct request_progress progress;
static struct governor_waiter waiter;
static const char *reply;
static int64_t stall_ns;
static struct error error;

/* The plans find these in LONE. */
static _Atomic pid_t lone_tracer;
static _Atomic enum hold_cause lone_hazard;

__typeof__(preflight_hold_facts) __real_preflight_hold_facts, __wrap_preflight_hold_facts;

struct hold_facts __wrap_preflight_hold_facts(const struct source_context *context,
					      const struct snapshot *snapshot,
					      const struct process *process)
{
	struct hold_facts facts = __real_preflight_hold_facts(context, snapshot, process);

	if (process->id.pid == LONE) {
		facts.tracer = lone_tracer;
		facts.hazard.cause = lone_hazard;
	}
	return facts;
}

/* Every service's queues seem to be in this state. */
static enum queues_state queues_state;

__typeof__(service_queues_state) __wrap_service_queues_state;

enum queues_state __wrap_service_queues_state(const struct service_queues *self)
{
	(void)self;
	return queues_state;
}

/* Delivers the pending hold plans, and then the replies that the holders owe. */
static void deliver_replies(void)
{
	control_bench_settle(&bench);
	fake_holders_send_answers(stall_ns);
}

static void observe_snapshot(void)
{
	control_bench_observe(&bench);
	governor_observe(governor);
	deliver_replies();
}

/* Lets time pass without any new snapshot. */
static void pass_unobserved(int64_t span_ns)
{
	for (; span_ns > 0; span_ns -= 100 * MS) {
		bench.manual.now_ns += 100 * MS;
		loop_run_once(bench.loop, 0);
		deliver_replies();
	}
}

static void pass_seconds(int seconds)
{
	while (seconds--) {
		pass_unobserved(S);
		observe_snapshot();
	}
}

static void add_process(pid_t pid, const char *name, size_t gpu)
{
	static struct queue queues[] = { { .gpu_id = { true, 5 } }, { .gpu_id = { true, 6 } } };

	*ARENA_PUSH(bench.node->arena, bench.node->processes, bench.node->process_count) =
		(struct process){
			.id = { pid, pid },
			.name = name,
			.launcher_pid = { pid == RANK || pid == OTHER_RANK, 29 },
			.queues = &queues[gpu],
			.queue_count = 1,
		};
	draft_sort_processes(bench.node);
}

static void report_step(enum request_step step)
{
	request_progress_record(&progress, step, bench.manual.now_ns);
	governor_report_request(client, &progress, step, bench.manual.now_ns);
}

static void serve_one(void)
{
	report_step(REQUEST_BEGIN);
	deliver_replies();
	report_step(REQUEST_END);
	deliver_replies();
}

static void store_reply(void *place, const char *refusal)
{
	*(const char **)place = refusal ? refusal : "ok";
}

static void begin_and_wait(void)
{
	reply = NULL;
	waiter = (struct governor_waiter){ .done = store_reply, .context = &reply };
	report_step(REQUEST_BEGIN);
	governor_wait(client, &waiter);
}

static const struct governor_status *current_status(void)
{
	observe_snapshot();
	return governor_status(governor, bench.node->arena);
}

static const char *reason_of(pid_t pid)
{
	const struct governor_status *now = current_status();

	for_each(job, now->jobs, now->job_count)
		if (job->pid == pid)
			return job->reason;
	return "not listed";
}

static int count_events(const char *kind)
{
	int count = 0;

	bench.node->event_count = 0;
	bench.node->events = NULL;
	events_move_to(bench.context.events, bench.node);
	for_each(event, bench.node->events, bench.node->event_count)
		count += text_equal(event->kind, kind);
	return count;
}

static void switch_governor(bool on, pid_t pid)
{
	assert_true(governor_switch(governor, on, pid, "ann", &error));
	deliver_replies();
}

static void close_client(void)
{
	if (client)
		governor_client_close(client);
	client = NULL;
}

static int set_up(void **state)
{
	static char *online[] = { "name:vllm" }, *offline[] = { "name:python" };
	static struct gpu gpus[] = { { .gpu_id = { true, 5 } }, { .gpu_id = { true, 6 } } };

	(void)state;
	stall_ns = MS;
	queues_state = QUEUES_UNKNOWN;
	lone_tracer = 0;
	lone_hazard = HOLD_OK;
	control_bench_open(&bench,
			   (struct settings){ .online = { online, 1 }, .offline = { offline, 1 } },
			   fake_holders_reset());
	governor = governor_open(bench.control, &error);
	bench.node->gpus = gpus;
	bench.node->gpu_count = ARRAY_SIZE(gpus);
	add_process(SERVER, "vllm", 0);
	add_process(LONE, "python", 0);
	add_process(RANK, "python", 1);
	add_process(OTHER_RANK, "python", 0);
	add_process(ELSEWHERE, "python", 1);
	client = governor_client_open(governor, SERVER);
	observe_snapshot();
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	close_client();
	governor_close(governor);
	control_bench_close(&bench);
	for_each(claim, fake_claims, FAKE_HOLDERS_PIDS)
		assert_false(claim->stands);
	return 0;
}

TEST(it_stays_attached_to_the_jobs_that_share_a_gpu_with_the_service)
{
	serve_one();
	assert_false(fake_claims[LONE].places);
	bench.settings.release_signals = 0x200;
	switch_governor(true, 0);
	assert_int_equal(fake_claims[LONE].request.terms.release_signals, 0x200);
	for (int i = 0; i < 5; i++)
		serve_one();
	assert_int_equal(fake_claims[LONE].places, 1);
	assert_int_equal(fake_claims[LONE].toggles, 10);
	assert_int_equal(fake_claims[LONE].request.terms.min_run_ns, 250 * MS);
	assert_int_equal(fake_claims[RANK].request.count, 2);
	assert_int_equal(fake_claims[RANK].request.terms.min_run_ns, 6 * S);
	assert_false(fake_claims[ELSEWHERE].places || fake_claims[SERVER].places);
	assert_contains(reason_of(ELSEWHERE), "shares no GPU");
	assert_int_equal(current_status()->toggles, 20);
	switch_governor(false, 0);
	assert_false(fake_claims[LONE].stands || fake_claims[RANK].stands);
	assert_string_equal(current_status()->policy, "off");
}

TEST(a_new_job_is_held_at_once_and_one_that_turns_online_is_let_go)
{
	switch_governor(true, 0);
	report_step(REQUEST_BEGIN);
	add_process(NEWCOMER, "python", 0);
	observe_snapshot();
	assert_true(fake_claims[NEWCOMER].suspended);
	((struct process *)snapshot_process(bench.node, RANK))->name = "vllm";
	observe_snapshot();
	assert_false(fake_claims[RANK].stands);
	assert_contains(reason_of(OTHER_RANK), "one of its processes is online");
}

TEST(a_rank_that_comes_late_joins_its_job)
{
	switch_governor(true, 0);
	add_process(NEWCOMER, "python", 1);
	bench.node->processes[bench.node->process_count - 1].launcher_pid = known_int(29);
	pass_seconds(2);
	assert_true(fake_claims[RANK].stands);
	assert_int_equal(fake_claims[RANK].request.count, 3);
}

TEST(with_no_online_process_it_holds_nothing_and_says_so)
{
	switch_governor(true, 0);
	report_step(REQUEST_BEGIN);
	bench.node->processes[0].name = "other";
	pass_seconds(12);
	assert_false(fake_claims[LONE].stands);
	assert_int_equal(current_status()->state, GOVERNOR_WAITING);
	assert_contains(current_status()->alarm, "--online");
	assert_int_equal(count_events("governor-alarm"), 1);
}

TEST(a_job_with_connected_qps_is_governed_only_on_request)
{
	static struct qp qp = { .type = "RC", .state = QP_RTS, .pid = { true, LONE } };

	switch_governor(true, 0);
	bench.node->rdma.qps = &qp;
	bench.node->rdma.qp_count = 1;
	assert_contains(reason_of(LONE), "--govern-rdma");
	assert_false(fake_claims[LONE].stands);
	bench.settings.govern_rdma = true;
	pass_seconds(1);
	assert_int_equal(fake_claims[LONE].request.terms.min_run_ns, 15 * S);
}

TEST(unknown_qps_count_as_connected_ones)
{
	switch_governor(true, 0);
	bench.node->rdma.qps_incomplete = true;
	assert_contains(reason_of(LONE), "its QPs are unknown");
	assert_false(fake_claims[LONE].stands);
	bench.settings.govern_rdma = true;
	pass_seconds(1);
	assert_int_equal(fake_claims[LONE].request.terms.min_run_ns, 15 * S);
	bench.node->rdma.qps_incomplete = false;
	pass_seconds(2);
	assert_int_equal(fake_claims[LONE].request.terms.min_run_ns, S / 4);
}

TEST(an_operators_resume_lasts_ten_minutes_or_until_governor_on)
{
	switch_governor(true, 0);
	fake_holders_end(LONE, HOLD_RELEASED);
	pass_seconds(599);
	assert_false(fake_claims[LONE].stands);
	assert_contains(reason_of(LONE), "an operator resumed it");
	pass_seconds(2);
	fake_holders_end(LONE, HOLD_RELEASED);
	switch_governor(true, 0);
	assert_true(fake_claims[LONE].stands);
}

TEST(a_resume_counts_while_a_job_has_no_claim)
{
	switch_governor(true, 0);
	fake_holders_end(LONE, HOLD_DRIVER_ERROR);
	fake_holders_end(RANK, HOLD_DRIVER_ERROR);
	governor_note_resume(governor, OTHER_RANK);
	governor_note_resume(governor, SERVER);
	pass_seconds(599);
	assert_true(fake_claims[LONE].stands && !fake_claims[RANK].stands);
	fake_holders_end(LONE, HOLD_DRIVER_ERROR);
	governor_note_resume(governor, 0);
	pass_seconds(599);
	assert_false(fake_claims[LONE].stands || fake_claims[RANK].stands);
	assert_contains(reason_of(LONE), "an operator resumed it");
	pass_seconds(2);
	assert_true(fake_claims[LONE].stands && fake_claims[RANK].stands);
}

TEST(one_job_can_be_turned_off_by_any_of_its_ranks)
{
	switch_governor(true, 0);
	switch_governor(false, OTHER_RANK);
	pass_seconds(700);
	assert_true(fake_claims[LONE].stands && !fake_claims[RANK].stands);
	assert_contains(reason_of(RANK), "ann turned it off");
	switch_governor(true, RANK);
	assert_true(fake_claims[RANK].stands);
	assert_false(governor_switch(governor, false, SERVER, "ann", &error));
}

TEST(no_job_is_touched_before_those_that_were_turned_off_are_known)
{
	struct exclusion saved[] = { { { OTHER_RANK, OTHER_RANK }, "bob" },
				     { { LONE, LONE - 1 }, "an earlier owner of the pid" } };

	governor_await_exclusions(governor);
	switch_governor(true, 0);
	assert_contains(reason_of(LONE), "has not been read yet");
	assert_false(fake_claims[LONE].places);
	governor_restore_exclusions(governor, &(struct exclusions){ .items = saved, .count = 2 });
	assert_contains(reason_of(RANK), "bob turned it off");
	assert_true(fake_claims[LONE].stands && !fake_claims[RANK].places);
	switch_governor(false, 0);
	assert_int_equal(governor_exclusions(governor)->count, 3);
	switch_governor(true, 0);
	assert_int_equal(governor_exclusions(governor)->count, 0);
	assert_true(fake_claims[RANK].stands);
}

TEST(later_processes_under_the_same_pids_are_not_turned_off)
{
	switch_governor(true, 0);
	switch_governor(false, RANK);
	((struct process *)snapshot_process(bench.node, RANK))->id.start_time++;
	pass_seconds(2);
	assert_false(fake_claims[RANK].stands);
	for_each(process, bench.node->processes, bench.node->process_count)
		process->id.start_time += process->launcher_pid.known;
	pass_seconds(2);
	assert_true(fake_claims[RANK].stands);
}

TEST(a_job_that_is_shutting_down_is_not_held_again)
{
	switch_governor(true, 0);
	fake_holders_end(LONE, HOLD_JOB_SIGNALLED);
	pass_seconds(100);
	assert_false(fake_claims[LONE].stands);
	assert_int_equal(current_status()->failures, 0);
}

static void signal_and_wait(pid_t pid, int signal, int seconds)
{
	fake_holders_end_with(pid, hold_outcome(HOLD_JOB_SIGNALLED, signal));
	pass_seconds(seconds);
}

TEST(a_job_that_keeps_escaping_by_a_signal_raises_one_alarm_until_it_stops)
{
	switch_governor(true, 0);
	for (int i = 0; i < 5; i++) {
		assert_int_equal(current_status()->alarm != NULL, i >= 3);
		signal_and_wait(LONE, SIGUSR1, 121);
	}
	assert_contains(current_status()->alarm,
			"20 python keeps escaping through SIGUSR1, 5 times");
	assert_int_equal(count_events("governor-alarm"), 1);
	assert_int_equal(current_status()->failures, 0);
	pass_seconds(778);
	assert_non_null(current_status()->alarm);
	pass_seconds(2);
	assert_null(current_status()->alarm);
}

TEST(signals_that_are_far_apart_raise_no_alarm)
{
	switch_governor(true, 0);
	for (int i = 0; i < 4; i++)
		signal_and_wait(LONE, SIGHUP, 901);
	assert_int_equal(count_events("governor-alarm"), 0);
}

TEST(a_traced_job_is_left_alone_until_its_tracer_has_gone)
{
	switch_governor(true, 0);
	lone_tracer = 77;
	fake_holders_end(LONE, HOLD_TRACER_CAME);
	pass_seconds(59);
	assert_contains(reason_of(LONE), "left alone while it is traced");
	assert_null(current_status()->alarm);
	assert_int_equal(count_events("governor-paused"), 1);
	pass_seconds(1000);
	assert_contains(current_status()->alarm, "20 python has been traced");
	assert_contains(current_status()->alarm, "(pid 77)");
	assert_int_equal(count_events("governor-alarm"), 1);
	assert_int_equal(fake_claims[LONE].places, 1);
	lone_tracer = 0;
	pass_seconds(1);
	assert_true(fake_claims[LONE].stands);
	assert_null(reason_of(LONE));
	assert_null(current_status()->alarm);
	assert_int_equal(current_status()->failures, 0);
}

TEST(a_job_that_is_traced_again_and_again_raises_an_alarm_and_is_attached_less_often)
{
	switch_governor(true, 0);
	for (int i = 0; i < 3; i++) {
		assert_null(current_status()->alarm);
		fake_holders_end(LONE, HOLD_TRACER_CAME);
		pass_seconds(1);
	}
	pass_seconds(8);
	assert_false(fake_claims[LONE].stands);
	pass_seconds(1);
	assert_true(fake_claims[LONE].stands);
	assert_contains(current_status()->alarm,
			"20 python keeps escaping by being traced, 3 times");
	assert_int_equal(current_status()->failures, 0);
	switch_governor(false, LONE);
	assert_null(current_status()->alarm);
}

TEST(a_holders_lasting_refusal_raises_an_alarm_and_is_tried_ever_more_rarely)
{
	static const struct {
		enum hold_cause cause;
		int pause_s;
	} refusals[] = { { HOLD_NO_MAIN_THREAD, 60 },  { HOLD_SDMA_HAZARD, 120 },
			 { HOLD_UNACQUIRED_GPU, 240 }, { HOLD_SECONDARY_CONTEXT, 480 },
			 { HOLD_SDMA_HAZARD, 960 },    { HOLD_SDMA_HAZARD, 960 } };

	switch_governor(true, 0);
	for_each(refusal, refusals, ARRAY_SIZE(refusals)) {
		fake_holders_end(LONE, refusal->cause);
		pass_seconds(refusal->pause_s - 1);
		assert_false(fake_claims[LONE].stands);
		assert_string_equal(reason_of(LONE), "it broke");
		assert_string_equal(current_status()->alarm, "cannot govern 20 python: it broke");
		pass_seconds(1);
		assert_null(current_status()->alarm);
	}
	assert_int_equal(current_status()->failures, 0);
}

TEST(a_hazard_that_the_plan_sees_is_never_attached_and_hides_no_other_alarm)
{
	lone_hazard = HOLD_SECONDARY_CONTEXT;
	switch_governor(true, 0);
	assert_contains(reason_of(LONE), "secondary KFD context");
	for (int i = 0; i < 3; i++)
		signal_and_wait(RANK, SIGTERM, 121);
	close_client();
	pass_seconds(11);
	assert_contains(current_status()->alarm, "cannot govern 20 python: process 20 has");
	assert_int_equal(count_events("governor-alarm"), 3);
	assert_int_equal(current_status()->failures + fake_claims[LONE].places, 0);
	lone_hazard = HOLD_OK;
	pass_seconds(30);
	assert_true(fake_claims[LONE].stands);
}

TEST(failures_back_off_with_an_alarm_and_are_tried_again)
{
	switch_governor(true, 0);
	for (int i = 0; i < 3; i++) {
		assert_null(current_status()->alarm);
		fake_holders_end(LONE, HOLD_DRIVER_ERROR);
		pass_seconds(3);
	}
	assert_true(fake_claims[RANK].stands && !fake_claims[LONE].stands);
	assert_contains(current_status()->alarm, "cannot govern 20 python: it broke");
	pass_seconds(8);
	assert_true(fake_claims[LONE].stands);
	assert_null(current_status()->alarm);
	assert_int_equal(current_status()->failures, 3);
}

TEST(one_slow_toggle_does_not_stop_it_but_three_do)
{
	stall_ns = 2 * S;
	report_step(REQUEST_BEGIN);
	switch_governor(true, 0);
	report_step(REQUEST_END);
	deliver_replies();
	stall_ns = MS;
	serve_one();
	stall_ns = 200 * MS;
	serve_one();
	assert_true(fake_claims[LONE].stands && !fake_claims[LONE].is_dropped);
	serve_one();
	assert_false(fake_claims[LONE].stands);
	assert_int_equal(current_status()->state, GOVERNOR_BACKING_OFF);
}

TEST(claims_are_renewed_only_while_snapshots_come)
{
	switch_governor(true, 0);
	assert_in_range(fake_claims[LONE].request.terms.limit_ns, 3 * S, 10 * S);
	pass_seconds(10);
	assert_int_equal(fake_claims[LONE].renewals, 10);
	pass_unobserved(100 * S);
	assert_in_range(fake_claims[LONE].renewals, 35, 41);
}

TEST(the_share_kept_the_spans_and_the_summary_are_true)
{
	switch_governor(true, 0);
	for (int i = 0; i < 61; i++) {
		report_step(REQUEST_BEGIN);
		deliver_replies();
		pass_unobserved(300 * MS);
		report_step(REQUEST_END);
		deliver_replies();
		pass_unobserved(700 * MS);
		observe_snapshot();
	}
	assert_in_range((int)current_status()->kept_percent.value, 69, 71);
	assert_int_equal(current_status()->held_ms, 2 * 61 * 300);
	assert_int_equal(count_events("governor-summary"), 1);
	int64_t began_ns = bench.manual.now_ns - S;

	assert_int_equal(
		hold_history_state_during(bench.hold_history, began_ns + MS, began_ns + 299 * MS),
		OFFLINE_HELD);
	assert_int_equal(
		hold_history_state_during(bench.hold_history, began_ns + MS, began_ns + 400 * MS),
		OFFLINE_UNKNOWN);
	assert_int_equal(
		hold_history_state_during(bench.hold_history, began_ns + 301 * MS, began_ns + S),
		OFFLINE_RUNNING);
}

TEST(starving_ranks_raises_an_alarm)
{
	switch_governor(true, 0);
	report_step(REQUEST_BEGIN);
	pass_seconds(290);
	assert_null(current_status()->alarm);
	pass_seconds(11);
	assert_contains(current_status()->alarm, "30 python and 1 more rank ran for under 5 s");
}

TEST(a_waiter_is_answered_once_every_job_is_off_the_gpu)
{
	begin_and_wait();
	assert_contains(reply, "off");
	report_step(REQUEST_END);
	switch_governor(true, 0);
	begin_and_wait();
	assert_null(reply);
	deliver_replies();
	assert_string_equal(reply, "ok");
	report_step(REQUEST_END);
	/* The resume is still on its way. */
	begin_and_wait();
	assert_null(reply);
	bench.manual.now_ns += S;
	loop_run_once(bench.loop, 0);
	assert_contains(reply, "too long");
	report_step(REQUEST_END);
	fake_holders_end(LONE, HOLD_RELEASED);
	begin_and_wait();
	assert_contains(reply, "not governed");
}

TEST(each_waiter_has_its_own_second_before_it_is_refused)
{
	const char *later_reply = NULL;
	struct governor_waiter later = { .done = store_reply, .context = &later_reply };

	switch_governor(true, 0);
	begin_and_wait();
	bench.manual.now_ns += 990 * MS;
	governor_wait(client, &later);
	bench.manual.now_ns += 10 * MS;
	loop_run_once(bench.loop, 0);
	assert_contains(reply, "too long");
	assert_null(later_reply);
	bench.manual.now_ns += 990 * MS;
	loop_run_once(bench.loop, 0);
	assert_contains(later_reply, "too long");
}

TEST(a_resume_or_governor_off_cancels_a_plan_that_is_under_way)
{
	assert_true(governor_switch(governor, true, 0, "ann", &error));
	switch_governor(false, 0);
	assert_false(fake_claims[LONE].places || fake_claims[RANK].places);
	assert_true(governor_switch(governor, true, 0, "ann", &error));
	governor_note_resume(governor, LONE);
	pass_seconds(2);
	assert_true(fake_claims[RANK].stands && !fake_claims[LONE].places);
}

TEST(a_request_that_begins_during_a_plan_is_protected)
{
	assert_true(governor_switch(governor, true, 0, "ann", &error));
	begin_and_wait();
	assert_null(reply);
	deliver_replies();
	assert_true(fake_claims[LONE].suspended && fake_claims[RANK].suspended);
	assert_string_equal(reply, "ok");
}

TEST(scrapes_are_asked_for_and_used_without_a_gate)
{
	static const struct input_name pages[] = { { "one", "one" }, { "two", "two" } };

	bench.inputs = pages;
	bench.input_count = ARRAY_SIZE(pages);
	observe_snapshot();
	switch_governor(true, 0);
	assert_int_equal(governor_scrape_interval_ns(governor, "one"), TIME_NEVER);
	close_client();
	pass_unobserved(100 * MS);
	assert_int_equal(governor_scrape_interval_ns(governor, "one"), 50 * MS);
	assert_int_equal(governor_scrape_interval_ns(governor, "other"), TIME_NEVER);
	governor_report_scrape(governor, "one",
			       (struct scrape_counts){ .in_flight = known_int(2) });
	governor_report_scrape(governor, "two",
			       (struct scrape_counts){ .in_flight = known_int(0) });
	assert_string_equal(current_status()->acting, "gauge");
	assert_true(fake_claims[LONE].suspended);
	pass_seconds(14);
	assert_false(fake_claims[LONE].suspended);
	assert_contains(current_status()->alarm, "no signal");
}

TEST(a_dry_run_only_logs_and_readonly_refuses)
{
	bench.settings.readonly = true;
	assert_false(governor_switch(governor, true, 0, "ann", &error));
	assert_int_equal(error.status, STATUS_REFUSED);
	bench.settings.dry_run = true;
	switch_governor(true, 0);
	serve_one();
	assert_int_equal(count_events("dry-run"), 4);
	assert_false(fake_claims[LONE].places);
}

TEST(queues_that_are_never_idle_raise_an_alarm)
{
	close_client();
	switch_governor(true, 0);
	/* A job of several ranks would raise an alarm of its own. */
	switch_governor(false, RANK);
	queues_state = QUEUES_BUSY;
	pass_seconds(290);
	assert_string_equal(current_status()->acting, "activity");
	assert_true(fake_claims[LONE].suspended);
	assert_null(current_status()->alarm);
	pass_seconds(20);
	assert_contains(current_status()->alarm, "have not been idle for 5 min");
	queues_state = QUEUES_IDLE;
	pass_seconds(1);
	assert_false(fake_claims[LONE].suspended);
	assert_null(current_status()->alarm);
}

static void miss_for_a_minute(void)
{
	for (int i = 0; i < 300; i++) {
		report_step(REQUEST_BEGIN);
		deliver_replies();
		pass_unobserved(200 * MS);
		report_step(REQUEST_END);
		observe_snapshot();
	}
}

TEST(offline_work_is_not_cleared_of_misses_while_a_job_runs)
{
	static char *slo[] = { "p99<100ms" };

	close_client();
	governor_close(governor);
	bench.settings.slo = (struct text_list){ slo, 1 };
	governor = governor_open(bench.control, &error);
	client = governor_client_open(governor, SERVER);
	observe_snapshot();
	switch_governor(true, 0);
	miss_for_a_minute();
	assert_contains(current_status()->alarm, "not caused by offline work");
	switch_governor(false, LONE);
	miss_for_a_minute();
	assert_contains(current_status()->alarm, "while an offline job is not governed");
}

TEST(a_page_that_cannot_show_a_prompt_never_clears_offline_work)
{
	static const struct input_name page = { "page", "page" };
	static char *slo[] = { "p99<100ms" };
	struct opt_real slow_ms = known_real(300);

	close_client();
	governor_close(governor);
	bench.settings.slo = (struct text_list){ slo, 1 };
	governor = governor_open(bench.control, &error);
	bench.inputs = &page;
	bench.input_count = 1;
	*ARENA_PUSH(bench.node->arena, bench.node->latency, bench.node->latency_count) =
		(struct latency_series){ "page", .recent = { 3, slow_ms, slow_ms, slow_ms } };
	observe_snapshot();
	switch_governor(true, 0);
	for (int i = 0; i < 120; i++) {
		governor_report_scrape(governor, "page",
				       (struct scrape_counts){ .in_flight = known_int(0),
							       .refresh = GAUGE_AFTER_STEP });
		pass_unobserved(500 * MS);
		observe_snapshot();
	}
	assert_true(fake_claims[LONE].suspended);
	assert_contains(current_status()->alarm, "as far as a page that cannot show a prompt");
}

TEST(a_job_is_suspended_only_for_the_services_on_its_gpus)
{
	add_process(NEWCOMER, "vllm", 1);
	struct governor_client *replica = governor_client_open(governor, NEWCOMER);
	struct request_progress request;

	observe_snapshot();
	switch_governor(true, 0);
	report_step(REQUEST_BEGIN);
	deliver_replies();
	assert_true(fake_claims[LONE].suspended && fake_claims[RANK].suspended);
	assert_true(fake_claims[ELSEWHERE].stands && !fake_claims[ELSEWHERE].toggles);
	assert_string_equal(current_status()->reason, "vllm/gpu0: requests are in flight");

	request_progress_record(&request, REQUEST_BEGIN, bench.manual.now_ns);
	governor_report_request(replica, &request, REQUEST_BEGIN, bench.manual.now_ns);
	report_step(REQUEST_END);
	deliver_replies();
	assert_true(fake_claims[ELSEWHERE].suspended && !fake_claims[LONE].suspended);
	assert_true(fake_claims[RANK].suspended && fake_claims[RANK].toggles == 1);
	governor_report_request(replica, &request, REQUEST_LAPSED, bench.manual.now_ns);
	governor_client_close(replica);
}

TEST(the_only_local_rank_of_a_larger_job_gets_the_minimum_run_of_ranks)
{
	((struct process *)snapshot_process(bench.node, LONE))->world_size = known_int(16);
	observe_snapshot();
	switch_governor(true, 0);
	assert_int_equal(fake_claims[LONE].request.terms.min_run_ns, 6 * S);
}

static void set_label(pid_t pid, const char *label)
{
	for_each(process, bench.node->processes, bench.node->process_count)
		if (process->id.pid == pid)
			process->job = label;
}

TEST(it_warns_once_of_a_process_with_the_same_label_that_it_leaves_running)
{
	set_label(LONE, "slurm:7");
	set_label(RANK, "slurm:7");
	switch_governor(true, 0);
	report_step(REQUEST_BEGIN);
	pass_seconds(2);
	assert_int_equal(count_events("left-running"), 0);

	set_label(RANK, NULL);
	set_label(ELSEWHERE, "slurm:7");
	pass_seconds(3);
	assert_int_equal(count_events("left-running"), 1);
	assert_contains(bench.node->events[0].text, "40 python is left running");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_FIXTURE(it_stays_attached_to_the_jobs_that_share_a_gpu_with_the_service),
		WITH_FIXTURE(a_new_job_is_held_at_once_and_one_that_turns_online_is_let_go),
		WITH_FIXTURE(a_rank_that_comes_late_joins_its_job),
		WITH_FIXTURE(with_no_online_process_it_holds_nothing_and_says_so),
		WITH_FIXTURE(a_job_with_connected_qps_is_governed_only_on_request),
		WITH_FIXTURE(unknown_qps_count_as_connected_ones),
		WITH_FIXTURE(an_operators_resume_lasts_ten_minutes_or_until_governor_on),
		WITH_FIXTURE(a_resume_counts_while_a_job_has_no_claim),
		WITH_FIXTURE(one_job_can_be_turned_off_by_any_of_its_ranks),
		WITH_FIXTURE(no_job_is_touched_before_those_that_were_turned_off_are_known),
		WITH_FIXTURE(later_processes_under_the_same_pids_are_not_turned_off),
		WITH_FIXTURE(a_job_that_is_shutting_down_is_not_held_again),
		WITH_FIXTURE(a_job_that_keeps_escaping_by_a_signal_raises_one_alarm_until_it_stops),
		WITH_FIXTURE(signals_that_are_far_apart_raise_no_alarm),
		WITH_FIXTURE(a_traced_job_is_left_alone_until_its_tracer_has_gone),
		WITH_FIXTURE(
			a_job_that_is_traced_again_and_again_raises_an_alarm_and_is_attached_less_often),
		WITH_FIXTURE(
			a_holders_lasting_refusal_raises_an_alarm_and_is_tried_ever_more_rarely),
		WITH_FIXTURE(
			a_hazard_that_the_plan_sees_is_never_attached_and_hides_no_other_alarm),
		WITH_FIXTURE(failures_back_off_with_an_alarm_and_are_tried_again),
		WITH_FIXTURE(one_slow_toggle_does_not_stop_it_but_three_do),
		WITH_FIXTURE(claims_are_renewed_only_while_snapshots_come),
		WITH_FIXTURE(the_share_kept_the_spans_and_the_summary_are_true),
		WITH_FIXTURE(starving_ranks_raises_an_alarm),
		WITH_FIXTURE(a_waiter_is_answered_once_every_job_is_off_the_gpu),
		WITH_FIXTURE(each_waiter_has_its_own_second_before_it_is_refused),
		WITH_FIXTURE(a_resume_or_governor_off_cancels_a_plan_that_is_under_way),
		WITH_FIXTURE(a_request_that_begins_during_a_plan_is_protected),
		WITH_FIXTURE(scrapes_are_asked_for_and_used_without_a_gate),
		WITH_FIXTURE(a_page_that_cannot_show_a_prompt_never_clears_offline_work),
		WITH_FIXTURE(the_only_local_rank_of_a_larger_job_gets_the_minimum_run_of_ranks),
		WITH_FIXTURE(a_job_is_suspended_only_for_the_services_on_its_gpus),
		WITH_FIXTURE(it_warns_once_of_a_process_with_the_same_label_that_it_leaves_running),
		WITH_FIXTURE(a_dry_run_only_logs_and_readonly_refuses),
		WITH_FIXTURE(queues_that_are_never_idle_raise_an_alarm),
		WITH_FIXTURE(offline_work_is_not_cleared_of_misses_while_a_job_runs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
