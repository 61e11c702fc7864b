#include "support/unit.h"

#include <math.h>

#include "latency/logs/line_formats.h"
#include "latency/store/series.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"

#define S NS_PER_S

static int compare_reals(const void *one, const void *other)
{
	return COMPARE(*(const double *)one, *(const double *)other);
}

static void check_percentiles(unsigned short seed[3], size_t count, double decades)
{
	struct histogram parts[3] = { 0 }, total = { 0 };
	double *samples = memory_alloc(count, sizeof(double));
	double tolerance = count <= HISTOGRAM_EXACT_SAMPLES ? 0 : 0.01;

	for_each(sample, samples, count) {
		*sample = erand48(seed) < 0.02 ? 0 : 20 * pow(10, (erand48(seed) - 0.5) * decades);
		histogram_add(&parts[nrand48(seed) % 3], *sample);
	}
	for_each(part, parts, ARRAY_SIZE(parts)) {
		histogram_merge(&total, part);
		histogram_clear(part);
	}
	array_sort(samples, count, sizeof(double), compare_reals);
	for (size_t percent = 1; percent <= 100; percent += 7) {
		double exact = samples[(percent * count + 99) / 100 - 1];
		struct opt_real got = histogram_percentile(&total, (double)percent);

		assert_true(got.known && fabs(got.value - exact) <= tolerance * exact);
		assert_true(got.value >= samples[0] && got.value <= samples[count - 1]);
	}
	histogram_clear(&total);
	free(samples);
}

TEST(percentiles_are_exact_or_within_one_percent)
{
	static const size_t counts[] = { 1, 2, 100, 2048, 2049, 6100, 20000 };
	unsigned short seed[3] = { 1, 2, 3 };

	for_each(count, counts, ARRAY_SIZE(counts))
		for (int decades = 0; decades <= 12; decades += 3)
			check_percentiles(seed, *count, decades);
}

TEST(counted_requests_interpolate_while_their_bounds_agree)
{
	const struct bucket buckets[] = { { 100, 0 }, { 250, 10 }, { INFINITY, 10 } };
	struct histogram histogram = { 0 };

	histogram_add_counted(&histogram, 10, 1380, buckets, 3);
	histogram_add_counted(&histogram, 10, 1380, buckets, 3);
	struct latency_stats stats = histogram_stats(&histogram);

	assert_true(stats.p50_ms.value == 175 && fabs(stats.p99_ms.value - 248.5) < 1e-9);
	histogram_add_counted(&histogram, 10, 1380, NULL, 0);
	stats = histogram_stats(&histogram);
	assert_true(!stats.p50_ms.known && stats.mean_ms.value == 138);
	histogram_clear(&histogram);
}

TEST(spans_are_rewritten_and_forget_the_oldest)
{
	struct hold_history *hold_history = hold_history_new();

	for (int64_t i = 0; i < 50000; i++)
		hold_history_record(hold_history, i * 10, i % 2 ? OFFLINE_HELD : OFFLINE_RUNNING);
	assert_int_equal(hold_history_state_during(hold_history, 1, 2), OFFLINE_UNKNOWN);
	assert_int_equal(hold_history_state_during(hold_history, 499901, 499909), OFFLINE_RUNNING);
	assert_int_equal(hold_history_state_during(hold_history, 499901, 499929), OFFLINE_UNKNOWN);
	hold_history_record(hold_history, 499900, OFFLINE_HELD);
	assert_int_equal(hold_history_state_during(hold_history, 499891, 600000), OFFLINE_HELD);
	hold_history_free(hold_history);
}

TEST(running_outlasts_a_long_hold_that_was_noticed_late)
{
	struct hold_history *hold_history = hold_history_new();
	struct series *series = series_new(hold_history, 30 * S);
	struct latency_series report;

	hold_history_record(hold_history, 0, OFFLINE_RUNNING);
	series_add(series, (struct sample_period){ false, 0, S }, 999);
	series_add(series, (struct sample_period){ true, S, 2 * S }, 100);
	series_add(series, (struct sample_period){ true, 2 * S, 4 * S }, 50);
	series_add(series, (struct sample_period){ true, 4 * S, 5 * S }, 10);
	hold_history_record(hold_history, 3 * S, OFFLINE_HELD);
	series_report(series, 6 * S, &report);
	assert_true(report.window.count == 4 && report.recent.count == 3);
	assert_true(report.running.count == 1 && report.held.count == 1);

	series_add(series, (struct sample_period){ true, 99 * S, 100 * S }, 12);
	series_report(series, 100 * S, &report);
	assert_true(report.window.count == 1 && report.held.p50_ms.value == 12);
	assert_true(report.running.p50_ms.value == 100 && report.running_age_ms.value == 98000);

	series_report(series, 131 * S, &report);
	assert_false(report.window.mean_ms.known || report.recent.p99_ms.known);
	series_free(series);
	hold_history_free(hold_history);
}

static enum log_line_kind parse(const char *text, struct log_line_values *values,
				struct error *error)
{
	struct line_formats formats = { 0 };
	char line[256];

	return line_formats_parse(&formats, text_format(line, sizeof(line), "%s", text), values,
				  error);
}

TEST(lines_are_understood)
{
	static const struct {
		const char *line;
		enum metric metric;
		double ms;
	} cases[] = {
		{ " 12.5 ", METRIC_REQUEST, 12.5 },
		{ "1.25e-2 S", METRIC_REQUEST, 12.5 },
		{ "\"500µs\",", METRIC_REQUEST, 0.5 },
		{ "1m30s", METRIC_REQUEST, 90000 },
		{ "12:00:01 INFO Latency: 0.0125s, 200 OK", METRIC_REQUEST, 12.5 },
		{ "latency_ms=12 min=3 duration=1s", METRIC_REQUEST, 12 },
		{ "TTFT (s): 2", METRIC_TTFT, 2000 },
		{ "{\"latency_ms\": null, \"tpot_s\": 0.02}", METRIC_TPOT, 20 },
		{ "{\"timing\": {\"ttftMs\": 7}}", METRIC_TTFT, 7 },
	};

	for_each(one, cases, ARRAY_SIZE(cases)) {
		struct log_line_values values;
		struct error error;

		if (parse(one->line, &values, &error) != LOG_LINE_VALUES ||
		    fabs(values.ms[one->metric].value - one->ms) > 1e-9)
			fail_msg("misread: %s", one->line);
	}
}

TEST(doubtful_lines_are_explained)
{
	static const char *const cases[][2] = {
		{ "12,5", "comma" },
		{ "latency: 1,250 ms", "comma" },
		{ "1 250", "several" },
		{ "-3", "negative" },
		{ "nan", "finite" },
		{ "0x10", "decimal" },
		{ "1e999", "year" },
		{ "12 tokens", "unit" },
		{ "{\"latency\": 0.2}", "no unit" },
		{ "{\"latency_ms\": 1", "cut off" },
		{ "latency=1ms latency=2ms", "several" },
		{ "p99 latency: 80 ms", "no latency" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct log_line_values values;
		struct error error;

		assert_in_range(parse(cases[i][0], &values, &error), LOG_LINE_UNRELATED,
				LOG_LINE_INVALID);
		assert_contains(error.text, cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(percentiles_are_exact_or_within_one_percent),
		cmocka_unit_test(counted_requests_interpolate_while_their_bounds_agree),
		cmocka_unit_test(spans_are_rewritten_and_forget_the_oldest),
		cmocka_unit_test(running_outlasts_a_long_hold_that_was_noticed_late),
		cmocka_unit_test(lines_are_understood),
		cmocka_unit_test(doubtful_lines_are_explained),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
