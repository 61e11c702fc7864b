/* Tests the console's keys and what it draws, on snapshots and a clock that the tests control. */
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"
#include "screen/screen.h"
#include "snapshot/draft.h"
#include "support/unit.h"

enum {
	OFFLINE = 10,
	ONLINE = 20,
	NO_ROLE = 30,
	LAUNCHER = 39,
	RANK_0 = 40,
	RANK_1 = 41
};

static struct settings settings = { .refresh_ns = NS_PER_S };
static struct console *console;
static struct canvas canvas;
static struct action actions[16];
static size_t action_count;
static struct hold our_hold = {
	.by = "ann", .kind = "console", .ours = true, .claims = 1, .left_ms = { true, 30000 }
};
static struct hold their_hold = { .by = "bob", .kind = "script", .ours = false, .claims = 1 };

static void record_action(void *context, const struct action *action)
{
	(void)context;
	assert_true(action_count < ARRAY_SIZE(actions));
	if (action->kind != ACTION_LOG_REFUSAL)
		actions[action_count++] = *action;
}

static void add_process(struct snapshot *draft, pid_t pid, enum role role)
{
	static struct mqd mqd = { .layout = "v9", .format = "aql", .copies = 1 };
	static struct queue queue = { .type = QUEUE_COMPUTE, .mqd = &mqd };

	*ARENA_PUSH(draft->arena, draft->processes, draft->process_count) = (struct process){
		.id = { pid, 1 },
		.command = "訓練 --rate 1 データセット",
		.role = role,
		.state = PROCESS_BUSY,
		.launcher_pid = { pid >= RANK_0, LAUNCHER },
		.queues = &queue,
		.queue_count = 1,
	};
}

static struct snapshot *make_node_snapshot(void)
{
	static struct event event = { .text = "something happened" };
	static struct gpu gpus[9];
	static struct latency_series series = { .source = "log", .recent.p99_ms = { true, 40 } };
	struct snapshot *draft = draft_new();

	add_process(draft, OFFLINE, ROLE_OFFLINE);
	add_process(draft, ONLINE, ROLE_ONLINE);
	add_process(draft, NO_ROLE, ROLE_NONE);
	add_process(draft, RANK_0, ROLE_NONE);
	add_process(draft, RANK_1, ROLE_OFFLINE);
	draft_set_source(draft, "rls", SOURCE_STALE, known_int(5000), "it hangs; wait");
	draft->simulated = true;
	draft->gpus = gpus;
	draft->gpu_count = ARRAY_SIZE(gpus);
	draft->latency = &series;
	draft->events = &event;
	draft->latency_count = draft->event_count = 1;
	return draft;
}

static void show_held(struct hold *hold)
{
	struct snapshot *draft = make_node_snapshot();

	draft->processes[0].hold = hold;
	console_set_snapshot(console, draft);
}

static void advance_ms(int64_t ms)
{
	screen_advance(console, console->now_ns + ms * NS_PER_MS);
}

static void press(int key)
{
	screen_handle_input(console, (struct input_event){ .key = key });
}

static void type(const char *keys)
{
	while (*keys)
		press(*keys++);
}

/* Draws the console at that size, and returns whether @wanted is on the screen. */
static bool shows_at(int width, int height, const wchar_t *wanted)
{
	wchar_t *text = memory_alloc((size_t)width * (size_t)height + 1, sizeof(wchar_t));

	canvas_reset(&canvas, width, height, false);
	screen_draw(console, &canvas);
	for (int i = 0, length = 0; i < width * height; i++)
		if (canvas.cells[i].glyph)
			text[length++] = canvas.cells[i].glyph;
	bool is_there = wcsstr(text, wanted) != NULL;

	free(text);
	return is_there;
}

static bool shows(const wchar_t *wanted)
{
	return shows_at(160, 40, wanted);
}

static void assert_last_action(size_t count, enum action_kind kind, pid_t pid, bool confirmed)
{
	assert_int_equal(action_count, count);
	assert_int_equal(actions[count - 1].kind, kind);
	assert_true(process_id_equal(actions[count - 1].target,
				     (struct process_id){ .pid = pid, .start_time = 1 }));
	assert_int_equal(actions[count - 1].confirmed, confirmed);
}

static int set_up(void **state)
{
	(void)state;
	action_count = 0;
	console = console_new(&settings, (struct console_backend){ .act = record_action }, views);
	console_set_snapshot(console, make_node_snapshot());
	/* The service is listed first, and most tests act on the offline job below it. */
	press(INPUT_DOWN);
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	console_free(console);
	canvas_release(&canvas);
	return 0;
}

TEST(a_key_held_down_acts_once)
{
	press('s');
	show_held(&our_hold);
	advance_ms(500);
	for (int i = 0; i < 100; i++) {
		press('s');
		advance_ms(i % 20 == 19 ? 250 : 33);
	}
	advance_ms(2000);
	assert_last_action(1, ACTION_SUSPEND, OFFLINE, false);
}

TEST(a_second_press_counts_once_the_result_is_shown)
{
	press('s');
	advance_ms(200);
	press('s');
	advance_ms(200);
	assert_int_equal(action_count, 1);
	show_held(&our_hold);
	press('s');
	assert_false(console_wants_snapshot(console));
	screen_advance(console, screen_due_ns(console));
	assert_last_action(2, ACTION_RESUME, OFFLINE, false);
}

TEST(a_question_stays_with_the_process_that_it_names)
{
	struct snapshot *later = make_node_snapshot();

	type("/30\nsss");
	assert_int_equal(action_count, 0);
	later->processes[2].id.start_time = 2;
	console_set_snapshot(console, later);
	press('y');
	assert_last_action(1, ACTION_SUSPEND, NO_ROLE, true);
}

TEST(a_question_mentions_ranks_and_qps)
{
	static struct qp qp = { .state = QP_RTS, .pid = { true, RANK_1 } };
	struct snapshot *draft = make_node_snapshot();

	draft->rdma = (struct rdma){ .qps = &qp, .qp_count = 1 };
	console_set_snapshot(console, draft);
	type("/41\ns");
	assert_true(shows(L"(no role; all 2 ranks; 1 connected QP"));
	type("ny");
	assert_int_equal(action_count, 0);
}

/* A hold on the ranks does not cover their launcher, so the list must not show them as one job. */
TEST(a_launcher_on_the_gpu_is_not_listed_as_one_of_its_ranks)
{
	struct snapshot *draft = make_node_snapshot();

	draft->processes[2].id.pid = LAUNCHER;
	console_set_snapshot(console, draft);
	assert_int_equal(
		rows_find(&console->rows, (struct process_id){ .pid = LAUNCHER, .start_time = 1 })
			->job->ranks,
		1);
	assert_int_equal(
		rows_find(&console->rows, (struct process_id){ .pid = RANK_0, .start_time = 1 })
			->job->ranks,
		2);
}

TEST(someone_elses_hold_needs_a_y)
{
	show_held(&their_hold);
	press('s');
	assert_true(shows(L"held by bob"));
	press('y');
	assert_last_action(1, ACTION_RESUME, OFFLINE, true);
}

TEST(one_online_target_refuses_all_that_are_tagged)
{
	press(INPUT_UP);
	type("  sy");
	assert_int_equal(action_count, 0);
	assert_true(shows(L"refused: 20"));
}

TEST(the_selection_never_slips_to_another_process)
{
	struct snapshot *later = make_node_snapshot();

	later->processes[0].id.start_time = 2;
	console_set_snapshot(console, later);
	type("sy");
	assert_int_equal(action_count, 0);
	press(INPUT_DOWN);
	assert_int_equal(console_target(console)->process->id.pid, OFFLINE);
}

TEST(only_a_countdown_redraws_between_snapshots)
{
	assert_false(shows(L"HELD"));
	advance_ms(3000);
	assert_false(console->needs_redraw);
	show_held(&our_hold);
	assert_true(shows(L"HELD 0:30"));
	assert_int_equal(screen_due_ns(console), console->now_ns + NS_PER_S);
	advance_ms(1000);
	assert_true(console->needs_redraw);
	assert_true(shows(L"HELD 0:29"));
	advance_ms(20000);
	assert_true(shows(L"10 resumes in 0:09"));
	assert_true(shows(L"no new data for 0:21"));
}

TEST(a_refusal_is_said_again_later_but_not_for_a_held_key)
{
	type("p");
	size_t said = console->history.events_added;

	type("pp");
	assert_int_equal(console->history.events_added, said);
	advance_ms(60000);
	type("p");
	assert_int_equal(console->history.events_added, said + 1);
}

TEST(columns_with_nothing_in_them_make_way_and_the_sorted_one_stays)
{
	struct snapshot *later = make_node_snapshot();

	assert_true(shows_at(80, 24, L"USER") && !shows_at(80, 24, L"JOB"));
	later->processes[0].job = "slurm:1234567";
	console_set_snapshot(console, later);
	assert_true(shows_at(80, 24, L"slurm:1234") && !shows_at(80, 24, L"USER"));
	type(">u\n");
	assert_true(shows_at(80, 24, L"USER"));
}

TEST(sorting_by_state_puts_the_longest_stall_first)
{
	struct snapshot *later = make_node_snapshot();

	later->processes[1].state = later->processes[2].state = PROCESS_STALLED;
	later->processes[1].state_ms = known_int(9000);
	later->processes[2].state_ms = known_int(300000);
	console_set_snapshot(console, later);
	type(">sss\n");
	const struct list_row *rows = console_list(console)->rows;

	assert_int_equal(rows[0].id.major, NO_ROLE);
	assert_int_equal(rows[1].id.major, ONLINE);
}

static void click_bottom_line(int x)
{
	assert_true(shows(L"gputop-qos"));
	screen_handle_input(console, (struct input_event){ .key = INPUT_CLICK, .x = x, .y = 39 });
}

TEST(a_click_sorts_but_only_marks_a_role)
{
	type(">");
	click_bottom_line(7);
	assert_string_equal(console_list(console)->sort->title, "USER");
	type("o");
	click_bottom_line(11);
	assert_true(shows(L"[online]"));
	assert_int_equal(action_count, 0);
}

TEST(a_list_that_goes_on_says_so_at_any_width)
{
	press(INPUT_UP);
	for (int width = 20; width < 100; width++)
		assert_true(shows_at(width, 10, L"1/4") || shows_at(width, 10, L"▼"));
}

TEST(a_user_without_root_is_offered_no_action)
{
	assert_true(shows(L"s Suspend") && shows(L"g Govern"));
	console->backend.lacks_root = true;
	assert_true(shows(L"read-only") && !shows(L"s Suspend") && !shows(L"g Govern"));
	type("gs");
	assert_true(shows(L"start the console with sudo"));
	assert_int_equal(action_count, 0);
}

TEST(the_key_bar_uses_its_room)
{
	assert_true(shows_at(60, 24, L"Tab View") && !shows_at(60, 24, L"Filter"));
}

TEST(processes_that_cannot_be_listed_are_not_said_to_be_none)
{
	struct snapshot *empty = draft_new();

	console_set_snapshot(console, draft_new());
	assert_true(shows(L"No GPU processes"));
	draft_set_source(empty, "kfd", SOURCE_UNAVAILABLE, known_int(0), "kfd: denied");
	console_set_snapshot(console, empty);
	assert_true(shows(L"cannot be listed") && shows(L"kfd unavailable: denied"));
	press(INPUT_TAB);
	assert_true(shows(L"cannot be listed"));
}

/* This also relies on the sanitizers, which catch a write outside the canvas. */
TEST(every_view_draws_at_any_size)
{
	static const char *const steps[] = { "", "\n", "?", "\033\033i", "\033>", "\033/30\ns" };

	for_each(step, steps, ARRAY_SIZE(steps)) {
		type(*step);
		for (int width = 0; width < 130; width += width < 14 ? 1 : 13)
			for (int height = 0; height < 45; height += height < 6 ? 1 : 9)
				assert_int_equal(shows_at(width, height, L"SIMULATED"),
						 width >= 9 && height >= 1);
	}
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(a_key_held_down_acts_once),
		CASE(a_second_press_counts_once_the_result_is_shown),
		CASE(a_question_stays_with_the_process_that_it_names),
		CASE(a_question_mentions_ranks_and_qps),
		CASE(a_launcher_on_the_gpu_is_not_listed_as_one_of_its_ranks),
		CASE(someone_elses_hold_needs_a_y),
		CASE(one_online_target_refuses_all_that_are_tagged),
		CASE(the_selection_never_slips_to_another_process),
		CASE(only_a_countdown_redraws_between_snapshots),
		CASE(a_refusal_is_said_again_later_but_not_for_a_held_key),
		CASE(columns_with_nothing_in_them_make_way_and_the_sorted_one_stays),
		CASE(sorting_by_state_puts_the_longest_stall_first),
		CASE(a_click_sorts_but_only_marks_a_role),
		CASE(a_list_that_goes_on_says_so_at_any_width),
		CASE(a_user_without_root_is_offered_no_action),
		CASE(the_key_bar_uses_its_room),
		CASE(processes_that_cannot_be_listed_are_not_said_to_be_none),
		CASE(every_view_draws_at_any_size),
	};

	setlocale(LC_CTYPE, "C.UTF-8");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
