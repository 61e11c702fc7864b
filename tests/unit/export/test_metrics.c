/* Tests the Prometheus page that is made from a snapshot: its values, labels and limits. */
#include "support/unit.h"

#include "export/metrics/metrics.h"
#include "snapshot/draft.h"

static struct process *add_process(struct snapshot *draft, const char *job, struct opt_int vram)
{
	struct process *process = ARENA_PUSH(draft->arena, draft->processes, draft->process_count);

	*process = (struct process){
		.id.pid = (pid_t)draft->process_count,
		.job = job,
		.role = ROLE_OFFLINE,
		.vram_bytes = vram,
	};
	return process;
}

static char *format_and_release(struct snapshot *draft)
{
	char *page = metrics_format_page(draft);

	snapshot_release(draft);
	return page;
}

static size_t count_lines_starting(const char *page, const char *part)
{
	size_t count = 0;

	for (const char *line = page; *line; line = strchr(line, '\n') + 1)
		count += strncmp(line, part, strlen(part)) == 0;
	return count;
}

TEST(unknown_is_absent_and_a_card_counts_once)
{
	struct snapshot *draft = draft_new();
	struct gpu gpus[] = {
		{ .index = 0, .power_watts = { true, 412.5 }, .vram_used_bytes = { true, 0 } },
		{ .index = 1, .power_watts = { true, 412.5 } },
	};

	draft->gpus = gpus;
	draft->gpu_count = ARRAY_SIZE(gpus);
	char *page = format_and_release(draft);

	assert_contains(page, "\ngputop_qos_gpu_vram_used_bytes{gpu=\"0\"} 0\n");
	assert_int_equal(count_lines_starting(page, "gputop_qos_gpu_vram_used_bytes"), 1);
	assert_contains(page, "\ngputop_qos_card_power_watts{card=\"0\"} 412.5\n");
	assert_contains(page, "\ngputop_qos_series_left_out 0\n");
	assert_null(strstr(page, "busy_ratio"));
	assert_null(strstr(page, "governor"));
	free(page);
}

TEST(ranks_are_summed_unless_a_part_is_unknown)
{
	struct snapshot *draft = draft_new();
	struct hold hold = { .held_ms = { true, 1500 } };

	add_process(draft, "whole", known_int(206158430208))->hold = &hold;
	add_process(draft, "partial", known_int(5));
	add_process(draft, "whole", known_int(1));
	add_process(draft, "partial", (struct opt_int){ 0 });
	char *page = format_and_release(draft);

	assert_contains(page, "job_vram_bytes{workload=\"whole\",role=\"offline\"} 206158430209\n");
	assert_int_equal(count_lines_starting(page, "gputop_qos_job_vram_bytes"), 1);
	assert_contains(page, "job_hold_age_seconds{workload=\"whole\",role=\"offline\"} 1.5\n");
	assert_contains(page, "job_held{workload=\"partial\",role=\"offline\"} 0\n");
	assert_null(strstr(page, "qps_in_error"));
	free(page);
}

TEST(labels_are_escaped_and_never_repeat_a_series)
{
	struct snapshot *draft = draft_new();

	add_process(draft, "a\"} 1\n\\", known_int(1));
	add_process(draft, "a\"} 1\r\\", known_int(2));
	char *page = format_and_release(draft);

	assert_contains(page, "job_vram_bytes{workload=\"a\\\"} 1?\\\\\",role=\"offline\"} 1\n");
	assert_int_equal(count_lines_starting(page, "gputop_qos_job_vram_bytes"), 1);
	assert_null(strstr(page, "series_left_out 0"));
	free(page);
}

TEST(a_long_label_is_cut_between_characters)
{
	char text[PAGE_MAX_LABEL_BYTES + 8] = "";

	memset(text, 'x', PAGE_MAX_LABEL_BYTES - 1);
	memcpy(text + PAGE_MAX_LABEL_BYTES - 1, "\xc3\xa9", 3);
	struct strbuf labels = page_writer_label(NULL, "a", text);

	assert_string_equal(labels.text + strlen(labels.text) - 3, "x?\"");
}

TEST(the_number_of_series_is_bounded)
{
	struct snapshot *draft = draft_new();

	for (int job = 0; job < 2 * PAGE_MAX_SERIES; job++)
		add_process(draft, arena_format(draft->arena, "job%d", job), known_int(1));
	char *page = format_and_release(draft);

	assert_int_equal(count_lines_starting(page, "gputop_qos_job_vram_bytes"), PAGE_MAX_SERIES);
	assert_int_equal(count_lines_starting(page, "gputop_qos_job_processes"), PAGE_MAX_SERIES);
	assert_null(strstr(page, "series_left_out 0"));
	free(page);
}

TEST(toggles_are_a_histogram_in_seconds)
{
	struct snapshot *draft = draft_new();
	struct toggle_bucket buckets[] = { { 250, 1 }, { 1000, 3 } };

	draft->governor = &(struct governor_status){
		.toggles = 4,
		.toggle_sum_us = 7500,
		.toggle_buckets = buckets,
		.toggle_bucket_count = ARRAY_SIZE(buckets),
	};
	char *page = format_and_release(draft);

	assert_contains(page, "# TYPE gputop_qos_toggle_duration_seconds histogram\n"
			      "gputop_qos_toggle_duration_seconds_bucket{le=\"0.00025\"} 1\n"
			      "gputop_qos_toggle_duration_seconds_bucket{le=\"0.001\"} 3\n"
			      "gputop_qos_toggle_duration_seconds_bucket{le=\"+Inf\"} 4\n"
			      "gputop_qos_toggle_duration_seconds_sum 0.0075\n"
			      "gputop_qos_toggle_duration_seconds_count 4\n");
	assert_contains(page, "# TYPE gputop_qos_governor_failures_total counter\n");
	free(page);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(unknown_is_absent_and_a_card_counts_once),
		cmocka_unit_test(ranks_are_summed_unless_a_part_is_unknown),
		cmocka_unit_test(labels_are_escaped_and_never_repeat_a_series),
		cmocka_unit_test(a_long_label_is_cut_between_characters),
		cmocka_unit_test(the_number_of_series_is_bounded),
		cmocka_unit_test(toggles_are_a_histogram_in_seconds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
