/*
 * Runs the history of `serve` on a clock that the test moves, and reads it back with `report`:
 * through days, restarts, crashes, a full disk, a disk that hangs and a clock that jumps.
 */
#include "support/unit.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "export/history/day_files.h"
#include "export/history/history_writer.h"
#include "qos/report.h"
#include "qos/text.h"
#include "snapshot/events.h"
#include "support/manual_clock.h"
#include "support/scratch_tree.h"

#define HOUR_S 3600
#define DAY_S (24 * HOUR_S)
#define START_MS MANUAL_CLOCK_EPOCH_MS

static struct history_bench {
	struct manual_clock clock;
	int64_t jump_ms;
	char path[256];
	struct settings settings;
	struct source_context context;
	struct history_writer *writer;
	/* These say what the next snapshots show. */
	bool is_missing;
	int64_t held_ms; /* 0 if the job is not held */
	const char *trouble;
	int events_reported;
} bench;

/* While a test holds this lock, the disk hangs. */
static pthread_mutex_t disk = PTHREAD_MUTEX_INITIALIZER;

int __wrap_fdatasync(int fd);
int __wrap_fdatasync(int fd)
{
	(void)fd;
	pthread_mutex_lock(&disk);
	return pthread_mutex_unlock(&disk);
}

static int64_t read_jumping_clock(const struct clock *clock)
{
	return manual_clock_wall_ms(clock) + bench.jump_ms;
}

static void add_service(struct snapshot *draft, int64_t seconds)
{
	struct latency_series *series =
		ARENA_PUSH(draft->arena, draft->latency, draft->latency_count);

	series->source = "chat.log";
	*ARENA_PUSH(draft->arena, series->slos, series->slo_count) = (struct slo_status){
		.objective = "p99<80ms",
		.met = known_bool(!bench.is_missing),
		.value_ms = known_real(bench.is_missing ? 200 : 40),
		.recent_requests = known_int(10 * seconds),
		.recent_attainment_percent = known_real(bench.is_missing ? 50 : 100),
	};
}

static void add_job(struct snapshot *draft)
{
	for (int pid = 41; pid <= 42; pid++) {
		struct process *rank =
			ARENA_PUSH(draft->arena, draft->processes, draft->process_count);

		*rank = (struct process){ .id.pid = pid, .job = "slurm:8812", .user = "ada" };
		if (!bench.held_ms)
			continue;
		rank->hold = arena_alloc(draft->arena, sizeof(*rank->hold));
		*rank->hold = (struct hold){ .by = "bob",
					     .kind = "console",
					     .ours = true,
					     .held_ms = known_int(bench.held_ms) };
	}
}

/* Lets @seconds pass, and adds a snapshot. */
static void sample(int64_t seconds)
{
	struct snapshot *draft = draft_new();
	struct source *source = history_writer_source(bench.writer);
	static char trouble[1024];

	bench.clock.now_ns += seconds * NS_PER_S;
	draft->time_ms = clock_wall_ms(&bench.clock.clock);
	add_service(draft, seconds);
	add_job(draft);
	source->fill(source, draft, NULL);
	const char *reason = snapshot_source(draft, "history")->reason;

	bench.trouble = reason ? text_format(trouble, sizeof(trouble), "%s", reason) : NULL;
	events_move_to(bench.context.events, draft);
	history_writer_add(bench.writer, draft);
	snapshot_release(draft);
}

static void run_for(int64_t seconds)
{
	int64_t step = bench.settings.refresh_ns / NS_PER_S;

	for (; seconds > 0; seconds -= step)
		sample(step);
}

/* Samples without moving the clock, until the worker has reported trouble or the end of it. */
static void wait_for_trouble(bool wanted)
{
	int64_t deadline_ns = clock_now_ns(&system_clock) + 60 * NS_PER_S;

	while ((bench.trouble != NULL) != wanted) {
		assert_true(clock_now_ns(&system_clock) < deadline_ns);
		sched_yield();
		sample(0);
	}
}

static void start_serve(void)
{
	bench.writer = history_writer_open(&bench.context);
	sample(0);
}

static void stop_serve(void)
{
	history_writer_close(bench.writer);
}

static void count_event(void *kind, const struct event *event)
{
	bench.events_reported += text_equal(event->kind, kind);
}

/* Also counts the events of that @kind. The result lasts until the next call. */
static const struct report *report_on(int64_t since_ms, int64_t until_ms, const char *kind)
{
	static struct report *report;
	struct report_request request = { bench.path, since_ms, until_ms, count_event,
					  (void *)kind };
	struct error error;

	if (report)
		report_free(report);
	bench.events_reported = 0;
	report = report_build(&request, &error);
	if (!report)
		fail_msg("%s", error.text);
	return report;
}

static const struct report *report_all(const char *kind)
{
	return report_on(INT64_MIN, INT64_MAX, kind);
}

static void assert_about(struct opt_real found, double wanted)
{
	assert_true(found.known);
	assert_float_equal(found.value, wanted, 0.01);
}

static size_t count_finished_days(void)
{
	struct text_list days = day_files_list(bench.path);

	day_files_release_list(&days);
	return days.count;
}

static int set_up(void **state)
{
	(void)state;
	scratch_tree_open();
	bench = (struct history_bench){ 0 };
	manual_clock_init(&bench.clock, 0);
	bench.clock.clock.wall_ms = read_jumping_clock;
	text_format(bench.path, sizeof(bench.path), "%s/history.jsonl", scratch_tree_path());
	bench.settings = (struct settings){ .history = bench.path,
					    .history_days = 3,
					    .refresh_ns = NS_PER_S };
	bench.context =
		(struct source_context){ .settings = &bench.settings,
					 .clock = &bench.clock.clock,
					 .events = events_new(&bench.clock.clock, NULL, NULL) };
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	events_free(bench.context.events);
	scratch_tree_close();
	return 0;
}

TEST(a_report_has_the_misses_and_the_holds_of_any_period)
{
	start_serve();
	run_for(600);
	bench.is_missing = true;
	run_for(200);
	bench.is_missing = false;
	for (bench.held_ms = 1000; bench.held_ms <= 89000; bench.held_ms += 1000)
		sample(1);
	bench.held_ms = 0;
	run_for(111);
	stop_serve();
	const struct report *report = report_all(NULL);

	assert_about(report->covered_seconds, 1000);
	assert_about(report->services[0].attainment_percent, 90);
	assert_about(report->services[0].missed_seconds, 200);
	assert_about(report->services[0].objectives[0].worst_ms, 200);
	assert_int_equal(report->services[0].miss_total, 1);
	assert_int_equal(report->services[0].misses[0].from_ms, START_MS + 600000);
	assert_int_equal(report->services[0].misses[0].to_ms, START_MS + 800000);
	assert_int_equal(report->job_count, 1);
	assert_about(report->jobs[0].held_seconds, 90);
	assert_string_equal(report->jobs[0].holds[0].by, "bob");
	assert_string_equal(report->users[0].user, "ada");
	assert_about(report->users[0].held_seconds, 90);

	report = report_on(START_MS + 30000, START_MS + 630000, NULL);
	assert_about(report->covered_seconds, 600);
	assert_about(report->services[0].missed_seconds, 30);
	assert_int_equal(report->job_count, 0);
	assert_false(report_on(0, START_MS - 1, NULL)->from_ms.known);
}

TEST(only_so_many_days_are_kept_however_often_serve_restarts)
{
	bench.settings.refresh_ns = 600 * NS_PER_S;
	scratch_tree_write("history.jsonl.000000", "someone else's file\n");
	for (int run = 0; run < 13; run++) {
		start_serve();
		run_for(DAY_S / 2);
		stop_serve();
	}
	assert_int_equal(count_finished_days(), 3 + 1);
	scratch_tree_remove("history.jsonl.000000");
	assert_about(report_all(NULL)->covered_seconds, 3.5 * DAY_S);
	assert_int_equal(report_all(NULL)->from_ms.value, START_MS + 3 * MS_PER_S * DAY_S);

	scratch_tree_remove("history.jsonl");
	assert_about(report_all(NULL)->covered_seconds, 3 * DAY_S);
}

TEST(a_clock_that_jumps_erases_nothing_and_adds_no_time)
{
	bench.settings.refresh_ns = 600 * NS_PER_S;
	bench.is_missing = true;
	start_serve();
	run_for(DAY_S);
	bench.jump_ms = 400 * MS_PER_S * DAY_S;
	run_for(DAY_S);
	bench.jump_ms = -400 * MS_PER_S * DAY_S;
	run_for(DAY_S);
	stop_serve();
	assert_about(report_all("clock-jump")->services[0].missed_seconds, 3 * DAY_S);
	assert_int_equal(bench.events_reported, 2);
	assert_about(report_on(START_MS, START_MS + 9 * MS_PER_S * DAY_S, NULL)->covered_seconds,
		     DAY_S);
}

TEST(a_pause_of_serve_counts_as_unknown)
{
	bench.is_missing = true;
	start_serve();
	run_for(10);
	sample(HOUR_S);
	run_for(10);
	stop_serve();
	assert_about(report_all(NULL)->services[0].missed_seconds, 20);
	assert_int_equal(report_all(NULL)->services[0].miss_total, 2);
}

TEST(a_line_that_a_crash_cut_costs_only_itself)
{
	struct stat file;

	start_serve();
	run_for(122);
	stop_serve();
	assert_int_equal(stat(bench.path, &file), 0);
	assert_int_equal(file.st_mode & 0777, 0600);
	assert_int_equal(truncate(bench.path, file.st_size - 30), 0);
	/* After a power failure, a file can end in zeros. */
	assert_int_equal(truncate(bench.path, file.st_size + 4096), 0);
	start_serve();
	run_for(10);
	stop_serve();
	assert_about(report_all(NULL)->covered_seconds, 62 + 10);
	assert_int_equal(report_all(NULL)->damaged_lines, 1);
}

TEST(a_full_disk_is_reported_and_loses_nothing)
{
	struct rlimit before;

	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &before);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 1000, before.rlim_max });
	start_serve();
	run_for(HOUR_S);
	wait_for_trouble(true);
	setrlimit(RLIMIT_FSIZE, &before);
	assert_contains(bench.trouble, "make room");
	wait_for_trouble(false);
	stop_serve();
	assert_about(report_all("history-failed")->covered_seconds, HOUR_S);
	assert_int_equal(bench.events_reported, 1);
	assert_int_equal(report_all(NULL)->damaged_lines, 0);
}

TEST(a_disk_that_hangs_stops_no_sample_and_takes_bounded_memory)
{
	bench.settings.refresh_ns = 60 * NS_PER_S;
	pthread_mutex_lock(&disk);
	start_serve();
	for (int minute = 0; !bench.trouble && minute < 100000; minute++) {
		events_add(bench.context.events, EVENT_INFO, "long", 0, "%1000s", "");
		sample(60);
	}
	pthread_mutex_unlock(&disk);
	assert_contains(bench.trouble, "lost: the history's disk does not keep up");
	stop_serve();
}

TEST(a_flood_of_processes_crowds_out_no_other_event)
{
	start_serve();
	for (int second = 0; second < 4; second++) {
		const char *kind = second ? "process-started" : "memory-fault";

		for (int i = 0; i < 3000; i++)
			events_add(bench.context.events, EVENT_INFO, kind, 7, "x");
		events_add(bench.context.events, EVENT_INFO, "suspended", 41, "suspended 41");
		sample(1);
	}
	events_add(bench.context.events, EVENT_INFO, "suspended", 41, "while closing");
	stop_serve();
	report_all("suspended");
	assert_int_equal(bench.events_reported, 5);
	assert_contains(report_all("process-started")->alarms[0].latest[0].text,
			"1997 more events came too fast");
	assert_int_equal(bench.events_reported, 9000 - 1997);
}

TEST(a_file_of_another_kind_is_left_alone)
{
	char found[32] = "";

	scratch_tree_write("history.jsonl", "root:x:0:0\n");
	start_serve();
	wait_for_trouble(true);
	assert_contains(bench.trouble, "holds something other than a history");
	stop_serve();
	int fd = open(bench.path, O_RDONLY);

	assert_int_equal(read(fd, found, sizeof(found)), strlen("root:x:0:0\n"));
	close(fd);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_FIXTURE(a_report_has_the_misses_and_the_holds_of_any_period),
		WITH_FIXTURE(only_so_many_days_are_kept_however_often_serve_restarts),
		WITH_FIXTURE(a_clock_that_jumps_erases_nothing_and_adds_no_time),
		WITH_FIXTURE(a_pause_of_serve_counts_as_unknown),
		WITH_FIXTURE(a_line_that_a_crash_cut_costs_only_itself),
		WITH_FIXTURE(a_full_disk_is_reported_and_loses_nothing),
		WITH_FIXTURE(a_disk_that_hangs_stops_no_sample_and_takes_bounded_memory),
		WITH_FIXTURE(a_flood_of_processes_crowds_out_no_other_event),
		WITH_FIXTURE(a_file_of_another_kind_is_left_alone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
