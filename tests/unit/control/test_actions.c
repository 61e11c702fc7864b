/*
 * Tests the operator's actions against holders that only note what they are asked: what is placed
 * or refused, what is reported, and that actions keep their order while the planner is slow. Every
 * test also checks that the control thread ran no regex and read no holder's status.
 */
#include <fcntl.h>
#include <regex.h>
#include <sched.h>
#include <semaphore.h>
#include <unistd.h>

#include "base/procfs.h"
#include "control/actions/annotate.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "snapshot/events.h"
#include "support/control_bench.h"
#include "support/unit.h"

#define S NS_PER_S
/* ACT() waits for the outcome and returns its events. POST() only queues the action. */
#define ACT(...) act((struct action){ __VA_ARGS__ })
#define POST(...) control_act(bench.control, &(struct action){ __VA_ARGS__ })

enum {
	SERVER = 10,
	LONE = 20,
	RANK = 30,
	OTHER_RANK = 31,
	UNMARKED = 40
};

static struct {
	struct holders_request request;
	struct hold_status status; /* of LONE */
	int placed, renewed, dropped, left;
	size_t released;
} fake;

static struct control_bench bench;
static struct holders noting_holders;

static _Thread_local bool is_control_thread;
static int slow_calls_on_control_thread;
static atomic_bool blocks_next_regex, is_regex_blocked;
static sem_t regex_may_go_on;

int __real_regexec(const regex_t *regex, const char *text, size_t count, regmatch_t *found,
		   int flags);
int __wrap_regexec(const regex_t *regex, const char *text, size_t count, regmatch_t *found,
		   int flags);

int __wrap_regexec(const regex_t *regex, const char *text, size_t count, regmatch_t *found,
		   int flags)
{
	if (is_control_thread) {
		slow_calls_on_control_thread++;
	} else if (atomic_exchange(&blocks_next_regex, false)) {
		is_regex_blocked = true;
		sem_wait(&regex_may_go_on);
	}
	return __real_regexec(regex, text, count, found, flags);
}

/* Runs what is posted to the loop until @condition holds, or fails after a minute. */
#define RUN_UNTIL(condition)                                                                       \
	for (int64_t end_ns = clock_now_ns(&system_clock) + 60 * S;                                \
	     loop_flush(bench.loop), !(condition); sched_yield())                                  \
	assert_true(clock_now_ns(&system_clock) < end_ns)

static uint64_t place(struct holders *holders, const struct holders_request *request)
{
	(void)holders;
	fake.request = *request;
	return (uint64_t)++fake.placed;
}

static void renew(struct holders *holders, uint64_t claim)
{
	(void)holders;
	fake.renewed = (int)claim;
}

static void drop(struct holders *holders, uint64_t claim)
{
	(void)holders;
	fake.dropped = (int)claim;
}

static void leave(struct holders *holders, uint64_t claim)
{
	(void)holders;
	fake.left = (int)claim;
}

static struct process_id id_of(pid_t pid)
{
	return (struct process_id){ pid, pid * 100 };
}

static bool inspect(struct holders *holders, const struct process_id *process,
		    struct hold_status *status)
{
	(void)holders;
	if (is_control_thread)
		slow_calls_on_control_thread++;
	*status = fake.status;
	return process->pid == LONE && status->holder;
}

static int inspect_all(struct holders *holders, holders_visit_fn *visit, void *context)
{
	struct hold_status status;
	struct process_id lone = id_of(LONE);

	if (inspect(holders, &lone, &status))
		visit(context, lone, &status);
	return 0;
}

static void release(struct holders *holders, const struct process_id *processes, size_t count,
		    holders_released_fn *done, void *done_context)
{
	(void)holders;
	(void)processes;
	(void)done;
	(void)done_context;
	fake.released = count;
}

static struct process *process_of(pid_t pid)
{
	return (struct process *)snapshot_process(bench.node, pid);
}

static void add_process(pid_t pid, const char *name, const char *command)
{
	static struct queue queue = { .gpu_id = { true, 5 } };

	*ARENA_PUSH(bench.node->arena, bench.node->processes, bench.node->process_count) =
		(struct process){
			.id = id_of(pid),
			.name = name,
			.command = command,
			.launcher_pid = { pid == RANK || pid == OTHER_RANK, 29 },
			.queues = &queue,
			.queue_count = 1,
		};
}

/* For the time of this call, the test's thread is the sampler. */
static void post_snapshot(void)
{
	is_control_thread = false;
	control_bench_observe(&bench);
	is_control_thread = true;
}

static void refresh(void)
{
	post_snapshot();
	loop_run_once(bench.loop, 0);
}

static int set_up(void **state)
{
	static const struct holders_ops ops = { place,	 NULL,	      renew,   drop, leave,
						inspect, inspect_all, release, NULL };
	static char *online[] = { "cmd:^vllm" }, *offline[] = { "name:python", "name:vllm" };

	(void)state;
	noting_holders.ops = &ops;
	slow_calls_on_control_thread = 0;
	memset(&fake, 0, sizeof(fake));
	control_bench_open(&bench,
			   (struct settings){ .online = { online, 1 }, .offline = { offline, 2 } },
			   &noting_holders);
	add_process(SERVER, "vllm", "vllm serve");
	add_process(LONE, "python", "python /home/train.py --token secret");
	add_process(RANK, "python", "python rank.py");
	add_process(OTHER_RANK, "python", "python rank.py");
	add_process(UNMARKED, "bench", "bench");
	refresh();
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	control_bench_close(&bench);
	assert_int_equal(slow_calls_on_control_thread, 0);
	return 0;
}

/* Waits for the workers, and returns the text of the events since the last call. */
static const char *new_events(void)
{
	static char text[2048];
	struct snapshot *draft = draft_new();

	control_bench_settle(&bench);
	loop_run_once(bench.loop, 0);
	events_move_to(bench.context.events, draft);
	text[0] = '\0';
	for_each(event, draft->events, draft->event_count)
		text_append(text, sizeof(text), "%s", event->text);
	snapshot_release(draft);
	return text;
}

static const char *act(struct action action)
{
	control_act(bench.control, &action);
	return new_events();
}

/* Sends the holders' event for the claim that was placed last. */
static const char *send_event(enum holders_event_type type, enum hold_cause cause)
{
	struct holders_event event = {
		.type = type,
		.queues = 7,
		.took_ns = 1900 * NS_PER_US,
		.deadline_ns = bench.manual.now_ns + fake.request.terms.limit_ns,
		.cause = cause,
		.message = "the holder's reason",
	};

	fake.request.notify(fake.request.context, &event);
	return new_events();
}

static const char *hold(pid_t pid)
{
	ACT(ACTION_SUSPEND, .target = id_of(pid));
	return send_event(HOLDERS_PLACED, HOLD_OK);
}

static void block_planner_on_suspend(pid_t pid)
{
	is_regex_blocked = false;
	blocks_next_regex = true;
	POST(ACTION_SUSPEND, .target = id_of(pid));
	RUN_UNTIL(is_regex_blocked);
}

static const char *unblock_planner(void)
{
	sem_post(&regex_may_go_on);
	return new_events();
}

TEST(a_toggle_is_reported_and_timed)
{
	bench.manual.now_ns = 2 * S;
	ACT(ACTION_SUSPEND, .target = id_of(LONE));
	ACT(ACTION_SUSPEND, .target = id_of(LONE));
	assert_int_equal(fake.placed, 1);
	assert_int_equal(fake.request.terms.linger_ns, 60 * S);
	bench.manual.now_ns = 4 * S;
	assert_string_equal(send_event(HOLDERS_PLACED, HOLD_OK),
			    "suspended 20 python train.py: 7 queues in 1.9 ms, for up to 5 min");
	bench.manual.now_ns = 6 * S;
	ACT(ACTION_RESUME, .target = id_of(LONE));
	assert_int_equal(fake.dropped, 1);
	bench.manual.now_ns = 8 * S;
	assert_contains(send_event(HOLDERS_ENDED, HOLD_DROPPED),
			"resumed 20 python train.py: 7 queues");

	const enum offline_state expected[] = { OFFLINE_RUNNING, OFFLINE_UNKNOWN, OFFLINE_HELD,
						OFFLINE_UNKNOWN, OFFLINE_RUNNING };

	for (int i = 0; i < 5; i++)
		assert_int_equal(hold_history_state_during(bench.hold_history, (2 * i + 1) * S + 1,
							   (2 * i + 1) * S + 2),
				 expected[i]);
}

TEST(refusals_place_nothing)
{
	assert_contains(ACT(ACTION_SUSPEND, .target = id_of(SERVER), .confirmed = true), "online");
	assert_contains(ACT(ACTION_SUSPEND, .target = id_of(UNMARKED)), "no role");
	assert_contains(ACT(ACTION_SUSPEND, .target = { LONE, 1 }), "there is no process 20");
	process_of(OTHER_RANK)->command = "vllm serve";
	assert_contains(ACT(ACTION_SUSPEND, .target = id_of(RANK), .only = true), "31 python of");
	process_of(OTHER_RANK)->command = NULL;
	assert_contains(ACT(ACTION_SUSPEND, .target = id_of(RANK)), "may be online");
	*ARENA_PUSH(bench.node->arena, bench.node->gpus, bench.node->gpu_count) =
		(struct gpu){ .index = 3, .gpu_id = known_int(5), .capability = known_int(0x8000) };
	assert_contains(ACT(ACTION_SUSPEND, .target = id_of(LONE)), "GPU 3 lacks");
	control_bench_close(&bench);
	control_bench_open(&bench, (struct settings){ .readonly = true }, &noting_holders);
	assert_contains(ACT(ACTION_RESUME_ALL, .only = false), "--readonly");
	assert_int_equal(fake.placed, 0);
	assert_int_equal(fake.released, 0);
}

TEST(limits_depend_on_the_job)
{
	assert_contains(hold(RANK), "and 1 more rank: 7 queues in 1.9 ms, for up to 30 s");
	assert_int_equal(fake.request.count, 2);
	bench.node->rdma.qps_incomplete = true;
	bench.settings.for_ns = 31 * S;
	assert_contains(ACT(ACTION_SUSPEND, .target = id_of(LONE)), "QPs are unknown");
	*ARENA_PUSH(bench.node->arena, bench.node->rdma.qps, bench.node->rdma.qp_count) =
		(struct qp){ .type = "RC", .state = QP_RTS, .pid = known_int(LONE) };
	assert_contains(ACT(ACTION_SUSPEND, .target = id_of(LONE)), "connected QPs");
	bench.settings.max_hold_ns = TIME_NEVER;
	assert_contains(hold(LONE), "for up to 31 s; its RDMA peers will wait");
}

TEST(a_hold_warns_is_renewed_and_reports_its_end)
{
	assert_contains(ACT(ACTION_EXTEND, .target = id_of(RANK)), "does not hold it");
	hold(RANK);
	bench.manual.now_ns += 19 * S;
	assert_string_equal(new_events(), "");
	bench.manual.now_ns += S;
	assert_contains(new_events(), "ends in 10 s");
	ACT(ACTION_EXTEND, .target = id_of(OTHER_RANK));
	assert_int_equal(fake.renewed, 1);
	assert_contains(send_event(HOLDERS_CHANGED, HOLD_OK), "extended");
	assert_contains(send_event(HOLDERS_ENDED, HOLD_HOLDER_DIED),
			"after 20 s: the holder's reason");
	hold(RANK);
	ACT(ACTION_LEAVE_HOLDS, .only = false);
	assert_int_equal(fake.left, 2);
}

TEST(ranks_that_were_held_singly_are_resumed_singly)
{
	ACT(ACTION_SUSPEND, .target = id_of(RANK), .only = true);
	ACT(ACTION_SUSPEND, .target = id_of(OTHER_RANK), .only = true);
	assert_int_equal(fake.request.count, 1);
	ACT(ACTION_RESUME, .target = id_of(OTHER_RANK), .only = true);
	assert_int_equal(fake.dropped, 2);
}

TEST(a_job_with_queues_in_a_secondary_context_never_shows_as_held)
{
	struct process *process = (struct process *)process_of(LONE);

	fake.status = (struct hold_status){ .holder = 99, .suspended = true, .claim_count = 1 };
	fake.status.claims[0] = (struct hold_claim){ 77, .who = "other", .suspending = true };
	process->queues->context = known_int(0);
	refresh();
	assert_int_not_equal(process_of(LONE)->state, PROCESS_HELD);
	assert_null(process_of(LONE)->hold);
	process->queues->context.known = false;
	refresh();
	assert_int_equal(process_of(LONE)->state, PROCESS_HELD);
}

TEST(another_operators_hold_is_shown_joined_and_ended_only_if_confirmed)
{
	fake.status = (struct hold_status){ .holder = 99 };
	bench.manual.now_ns = 2 * S;
	refresh();
	assert_null(process_of(LONE)->hold);
	fake.status.suspended = true;
	fake.status.claims[fake.status.claim_count++] =
		(struct hold_claim){ 77, .who = "other", .suspending = true, .deadline_ns = 9 * S };
	bench.manual.now_ns = 3 * S;
	refresh();
	assert_int_equal(process_of(LONE)->state, PROCESS_HELD);
	assert_string_equal(process_of(LONE)->hold->by, "other");
	assert_int_equal(process_of(LONE)->hold->left_ms.value, 6000);
	assert_int_equal(hold_history_state_during(bench.hold_history, 2 * S + 1, 2 * S + 2),
			 OFFLINE_UNKNOWN);
	assert_int_equal(hold_history_state_during(bench.hold_history, 3 * S + 1, 4 * S),
			 OFFLINE_HELD);

	assert_contains(hold(LONE), "suspended");
	ACT(ACTION_RESUME, .target = id_of(LONE));
	assert_contains(send_event(HOLDERS_ENDED, HOLD_DROPPED), "another one stands");
	assert_contains(ACT(ACTION_RESUME, .target = id_of(LONE)), "other holds it");
	assert_int_equal(fake.released, 0);
	ACT(ACTION_RESUME, .target = id_of(LONE), .confirmed = true);
	assert_int_equal(fake.released, 1);
}

TEST(a_role_set_by_hand_covers_the_job_and_ends_its_hold)
{
	assert_contains(ACT(ACTION_SET_ROLE, .target = id_of(SERVER), .role = ROLE_OFFLINE),
			"configured as online");
	hold(RANK);
	ACT(ACTION_SET_ROLE, .target = id_of(RANK), .role = ROLE_ONLINE);
	refresh();
	assert_int_equal(process_of(OTHER_RANK)->role, ROLE_ONLINE);
	assert_int_equal(fake.dropped, 1);
	assert_contains(send_event(HOLDERS_ENDED, HOLD_DROPPED), "now online");
	assert_contains(ACT(ACTION_SET_ROLE, .target = id_of(RANK), .role = ROLE_NONE), "now none");
}

TEST(a_blocked_planner_delays_no_resume)
{
	hold(LONE);
	block_planner_on_suspend(RANK);
	POST(ACTION_RESUME, .target = id_of(LONE));
	RUN_UNTIL(fake.dropped == 1);
	POST(ACTION_RESUME, .target = id_of(UNMARKED));
	RUN_UNTIL(fake.released == 1);
	assert_int_equal(fake.placed, 1);
	unblock_planner();
	assert_int_equal(fake.placed, 2);
}

TEST(a_resume_calls_off_a_suspend_that_is_being_planned)
{
	block_planner_on_suspend(RANK);
	POST(ACTION_SUSPEND, .target = id_of(OTHER_RANK));
	POST(ACTION_RESUME, .target = id_of(OTHER_RANK));
	loop_flush(bench.loop);
	assert_contains(unblock_planner(), "cannot suspend 30: it was resumed first");

	block_planner_on_suspend(RANK);
	POST(ACTION_SUSPEND, .target = id_of(LONE));
	POST(ACTION_RESUME_ALL, .only = false);
	RUN_UNTIL(fake.released == 5);
	assert_contains(unblock_planner(), "cannot suspend 20: it was resumed first");
	assert_int_equal(fake.placed, 0);
}

TEST(a_suspend_after_a_resume_stands)
{
	POST(ACTION_RESUME, .target = id_of(LONE));
	assert_string_equal(ACT(ACTION_SUSPEND, .target = id_of(LONE)), "");
	assert_int_equal(fake.released, 1);
	assert_int_equal(fake.placed, 1);
	assert_int_equal(fake.dropped, 0);
}

TEST(a_hold_is_planned_under_a_role_that_was_set_just_before)
{
	POST(ACTION_SET_ROLE, .target = id_of(LONE), .role = ROLE_ONLINE);
	assert_contains(ACT(ACTION_SUSPEND, .target = id_of(LONE)), "it is online");
	assert_int_equal(fake.placed, 0);
}

/* Changes the rules as another thread would, without going through the planner. */
static void set_role_directly(pid_t pid, enum role role)
{
	struct error error;

	is_control_thread = false;
	assert_true(roles_set(control_roles(bench.control), process_of(pid), role, &error));
	is_control_thread = true;
}

TEST(a_job_that_turns_online_during_the_planning_is_not_held)
{
	block_planner_on_suspend(LONE);
	set_role_directly(LONE, ROLE_ONLINE);
	assert_contains(unblock_planner(), "it is online");
	assert_int_equal(fake.placed, 0);
}

TEST(a_snapshot_made_under_older_rules_ends_no_hold)
{
	set_role_directly(LONE, ROLE_ONLINE);
	refresh();
	set_role_directly(LONE, ROLE_OFFLINE);
	hold(LONE);
	assert_int_equal(process_of(LONE)->role, ROLE_ONLINE);
	control_observe(bench.control, bench.node);
	new_events();
	assert_int_equal(fake.dropped, 0);
}

TEST(a_job_with_the_same_label_is_left_running_only_if_it_is_not_held_too)
{
	process_of(LONE)->job = process_of(UNMARKED)->job = "slurm:8812";
	assert_contains(hold(LONE), "40 bench is left running");
	ACT(ACTION_RESUME, .target = id_of(LONE));
	send_event(HOLDERS_ENDED, HOLD_DROPPED);

	ACT(ACTION_SUSPEND, .target = id_of(UNMARKED), .confirmed = true);
	const char *said = hold(LONE);

	assert_contains(said, "suspended 20");
	assert_null(strstr(said, "left running"));
}

/* Returns the state that @source makes of @state, which KFD's files give LONE at that time. */
static enum process_state annotate_at(struct source *source, int64_t now_ns,
				      enum process_state state)
{
	process_of(LONE)->state = state;
	process_of(LONE)->hold = NULL;
	bench.manual.now_ns = now_ns;
	is_control_thread = false;
	source->fill(source, bench.node, &(struct sample_request){ .now_ns = now_ns });
	is_control_thread = true;
	return process_of(LONE)->state;
}

TEST(a_job_that_was_just_held_is_not_called_stalled_or_off_the_runlist)
{
	struct source *source = annotate_source_open(bench.control);

	assert_int_equal(annotate_at(source, 2 * S, PROCESS_OFF_RUNLIST), PROCESS_OFF_RUNLIST);
	fake.status = (struct hold_status){ .holder = 99, .suspended = true, .claim_count = 1 };
	fake.status.claims[0] = (struct hold_claim){ 77, .who = "other", .suspending = true };
	assert_int_equal(annotate_at(source, 3 * S, PROCESS_OFF_RUNLIST), PROCESS_HELD);

	fake.status = (struct hold_status){ 0 };
	process_of(RANK)->state = PROCESS_STALLED;
	assert_int_equal(annotate_at(source, 4 * S, PROCESS_OFF_RUNLIST), PROCESS_UNKNOWN);
	assert_int_equal(process_of(RANK)->state, PROCESS_STALLED);
	assert_int_equal(annotate_at(source, 5 * S, PROCESS_IDLE), PROCESS_IDLE);
	process_of(LONE)->packets_per_s = known_real(40);
	assert_int_equal(annotate_at(source, 6 * S, PROCESS_STALLED), PROCESS_BUSY);
	assert_int_equal(annotate_at(source, 7 * S, PROCESS_STALLED), PROCESS_STALLED);
	source->close(source);
}

static uint64_t count_threads(void)
{
	int root_fd = open("/", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	uint64_t count = 0;

	assert_true(procfs_read_status(root_fd, getpid(), "Threads", 10, &count));
	close(root_fd);
	return count;
}

TEST(closing_does_not_wait_for_a_blocked_planner)
{
	block_planner_on_suspend(LONE);
	control_bench_close(&bench);
	control_bench_open(&bench, (struct settings){ 0 }, &noting_holders);
	/* The abandoned thread now finishes its plan, and must use nothing that was freed. */
	unblock_planner();
	RUN_UNTIL(count_threads() == 1);
	assert_string_equal(new_events(), "");
	assert_int_equal(fake.placed, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_FIXTURE(a_toggle_is_reported_and_timed),
		WITH_FIXTURE(refusals_place_nothing),
		WITH_FIXTURE(limits_depend_on_the_job),
		WITH_FIXTURE(a_hold_warns_is_renewed_and_reports_its_end),
		WITH_FIXTURE(ranks_that_were_held_singly_are_resumed_singly),
		WITH_FIXTURE(a_job_with_queues_in_a_secondary_context_never_shows_as_held),
		WITH_FIXTURE(another_operators_hold_is_shown_joined_and_ended_only_if_confirmed),
		WITH_FIXTURE(a_role_set_by_hand_covers_the_job_and_ends_its_hold),
		WITH_FIXTURE(closing_does_not_wait_for_a_blocked_planner),
		WITH_FIXTURE(a_blocked_planner_delays_no_resume),
		WITH_FIXTURE(a_resume_calls_off_a_suspend_that_is_being_planned),
		WITH_FIXTURE(a_suspend_after_a_resume_stands),
		WITH_FIXTURE(a_hold_is_planned_under_a_role_that_was_set_just_before),
		WITH_FIXTURE(a_job_that_turns_online_during_the_planning_is_not_held),
		WITH_FIXTURE(a_snapshot_made_under_older_rules_ends_no_hold),
		WITH_FIXTURE(a_job_with_the_same_label_is_left_running_only_if_it_is_not_held_too),
		WITH_FIXTURE(a_job_that_was_just_held_is_not_called_stalled_or_off_the_runlist),
	};

	sem_init(&regex_may_go_on, 0, 0);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
