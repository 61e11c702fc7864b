/* Tests which lines of a log give a latency without --latency-regex, and which are refused. */
#include "support/unit.h"

#include <math.h>

#include "latency/logs/line_formats.h"
#include "qos/memory.h"
#include "qos/text.h"

static enum log_line_kind parse_line(const char *text, struct log_line_values *values,
				     struct error *error)
{
	struct line_formats formats = { 0 };
	char line[256];

	return line_formats_parse(&formats, text_format(line, sizeof(line), "%s", text), values,
				  error);
}

TEST(each_known_format_gives_its_latency)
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

		if (parse_line(one->line, &values, &error) != LOG_LINE_VALUES ||
		    fabs(values.ms[one->metric].value - one->ms) > 1e-9)
			fail_msg("misread: %s", one->line);
	}
}

TEST(doubtful_lines_are_refused_with_a_reason)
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

		assert_in_range(parse_line(cases[i][0], &values, &error), LOG_LINE_UNRELATED,
				LOG_LINE_INVALID);
		assert_contains(error.text, cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_known_format_gives_its_latency),
		cmocka_unit_test(doubtful_lines_are_refused_with_a_reason),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
