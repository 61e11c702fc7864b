/* Tests which lines of a log give a latency without --latency-regex, and which are refused. */
#include "support/unit.h"

#include <math.h>
#include <string.h>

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
		{ "elapsed: 1m 30.5s", METRIC_REQUEST, 90500 },
		{ "1 hour 2 minutes 3 seconds", METRIC_REQUEST, 3723000 },
		{ "latency:" NO_BREAK_SPACE "12" NO_BREAK_SPACE "ms", METRIC_REQUEST, 12 },
		{ "latency: 12ms 200 OK", METRIC_REQUEST, 12 },
		{ "max_tokens=5 model=max target=a cpu=50% latency=12ms", METRIC_REQUEST, 12 },
		{ "Dec 27th can't wait, \"GET /p99/mean\" latency=12ms it's done", METRIC_REQUEST,
		  12 },
		{ "msg=\"done latency=12ms\" user=\"a latency=1ms\"", METRIC_REQUEST, 12 },
		{ "done max_tokens=256 limit=10 latency=12ms", METRIC_REQUEST, 12 },
		{ "done limit: 10, budget = 5, latency = 12ms", METRIC_REQUEST, 12 },
		{ "done args={'max_tokens': 256} latency=12ms", METRIC_REQUEST, 12 },
		{ "done config=GenerationConfig(n=(1)) latency=12ms", METRIC_REQUEST, 12 },
		{ "done {\"config\": {\"limit\": 10}, \"latency_ms\": 12}", METRIC_REQUEST, 12 },
		{ "{\"msg\": \"done limit=10 max = 5\", \"latency_ms\": 12}", METRIC_REQUEST, 12 },
		{ "{\"msg\": \"GET items?limit=10\", \"latency_ms\": 12}", METRIC_REQUEST, 12 },
		{ "\"INFO done latency: 12 ms\"", METRIC_REQUEST, 12 },
		{ "12:00:01 done duration (ms): 12", METRIC_REQUEST, 12 },
		{ "{'path': '/x', 'latency_ms': 80, 'target': 'a'}", METRIC_REQUEST, 80 },
		{ "{\"ttft\": {\"value\": 2, \"unit\": \"s\"}}", METRIC_TTFT, 2000 },
		{ "{\"latency\": 2, \"unit\": \"s\"}", METRIC_REQUEST, 2000 },
		{ "{\"slo\": {\"e2e_ms\": 9}, \"took\": {\"e2e_ms\": 2}}", METRIC_REQUEST, 2 },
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
		{ "p99 latency: 80 ms", "summary" },
		{ "p99.9: latency=80ms", "summary" },
		{ "p(95) latency: 200ms", "summary" },
		{ "stats.p99.latency=900ms", "summary" },
		{ "quantile=0.99 latency=900ms", "summary" },
		{ "Avg. ttft=4ms tpot=2ms", "summary" },
		{ "latency: 12 ms on average", "summary" },
		{ "Test duration (s):   48.75", "summary" },
		{ "bench --goodput ttft:200ms", "summary" },
		{ "Namespace(port=1, ttft_ms=200)", "summary" },
		{ "INFO {\"slo_config\": {\"latency_ms\": 80}}", "summary" },
		{ "args=ServerArgs(a=(1), b=')', ttft_ms=200)", "summary" },
		{ "slo={'a': {}, 'latency_ms': 80", "summary" },
		{ "summary: {n: 100} latency: 80ms", "summary" },
		{ "Summary: 100 requests, latency: 80ms", "summary" },
		{ "p99 = latency 80ms", "summary" },
		{ "{\"msg\": \"type=summary\", \"latency_ms\": 80}", "summary" },
		{ "{\"msg\": \"quantile=0.99\", \"latency_ms\": 80}", "summary" },
		{ "{'event': 'config', 'latency_ms': 80}", "summary" },
		{ "{\"type\": \"summary\", \"latency_ms\": 80}", "summary" },
		{ "{\"duration_s\": 48, \"mean_ttft_ms\": 80}", "summary" },
		{ "{\"p99\": {\"latency_ms\": 900}}", "no key" },
		{ "{\"a\": {\"latency_ms\": 1}, \"b\": {\"latency_ms\": 2}}", "several" },
		{ "{\"latency_ms\": {\"value\": 2, \"unit\": \"s\"}}", "unit" },
		{ "GET /x?latency=5ms", "no latency" },
		{ "prompt: 'it\\'s said latency: 5 ms'", "no latency" },
		{ "inter-token latency: 4ms", "no latency" },
		{ "99% latency: 4ms", "more than a number" },
		{ "Latency   635.91us    0.89ms  12.92ms   93.69%", "several" },
		{ "latency_ms: 12 ± 3", "several" },
		{ "latency_ms=10-20", "several" },
		{ "latency: 2ms/token", "rate" },
		{ "elapsed_s: 2 days", "unit" },
		{ "elapsed: 1m 30", "one duration or two" },
		{ "elapsed: 1 min, 30 s", "one duration or two" },
		{ "elapsed: 1 minute and 30 seconds", "one duration or two" },
		{ "30s1m", "one duration or two" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct log_line_values values;
		struct error error;

		assert_in_range(parse_line(cases[i][0], &values, &error), LOG_LINE_UNRELATED,
				LOG_LINE_INVALID);
		if (!strstr(error.text, cases[i][1]))
			fail_msg("%s: %s", cases[i][0], error.text);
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
