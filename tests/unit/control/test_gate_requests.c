/*
 * Tests the gate's line parser and its table of requests. The governor and the latency store are
 * replaced by functions that write what they are told into one text, `calls`.
 */
#include <stdio.h>

#include "control/gate/requests.h"
#include "control/governor/governor.h"
#include "latency/latency.h"
#include "qos/limits.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "support/manual_clock.h"
#include "support/unit.h"

static struct manual_clock now;
static struct loop *loop;
static struct requests *requests;
static struct request_owner one, other;
static char calls[512];

__typeof__(governor_report_request) __wrap_governor_report_request;
__typeof__(governor_client_open) __wrap_governor_client_open;
__typeof__(governor_client_close) __wrap_governor_client_close;
__typeof__(governor_client_next_source) __wrap_governor_client_next_source;
__typeof__(latency_observe) __wrap_latency_observe;
__typeof__(latency_observe_in_flight) __wrap_latency_observe_in_flight;

void __wrap_governor_report_request(struct governor_client *client,
				    const struct request_progress *request, enum request_step step,
				    int64_t now_ns)
{
	static const char *const words[] = { "begin", "first",	 "token", "end",
					     "whole", "discard", "lapsed" };

	(void)client;
	(void)request;
	(void)now_ns;
	if (strlen(calls) < sizeof(calls) / 2)
		text_append(calls, sizeof(calls), "%s ", words[step]);
}

struct governor_client *__wrap_governor_client_open(struct governor *governor, pid_t pid)
{
	(void)governor;
	(void)pid;
	text_append(calls, sizeof(calls), "open ");
	return NULL;
}

void __wrap_governor_client_close(struct governor_client *client)
{
	(void)client;
	text_append(calls, sizeof(calls), "closed ");
}

bool __wrap_governor_client_next_source(const struct governor_client *client, size_t *place,
					struct gate_source *source)
{
	(void)client;
	(void)place;
	(void)source;
	return false;
}

void __wrap_latency_observe(struct latency *latency, const char *source, enum metric metric,
			    int64_t end_ns, double ms)
{
	(void)latency;
	assert_string_equal(source, "gate");
	assert_true(end_ns <= now.now_ns);
	text_append(calls, sizeof(calls), "%s=%g ", enum_word(&metric_names, metric), ms);
}

void __wrap_latency_observe_in_flight(struct latency *latency, const char *source, int64_t count)
{
	(void)latency;
	assert_string_equal(source, "gate");
	assert_int_equal(count, requests_counts(requests)->in_flight);
}

#define assert_calls(text)                                                                         \
	do {                                                                                       \
		assert_string_equal(calls, text);                                                  \
		calls[0] = '\0';                                                                   \
	} while (0)

static int set_up(void **state)
{
	calls[0] = '\0';
	manual_clock_init(&now, NS_PER_S);
	loop = loop_new(&now.clock);
	requests = requests_new(loop, (struct governor *)state, NULL, "gate");
	requests_add_owner(requests, &one, 1);
	requests_add_owner(requests, &other, 2);
	assert_calls("open open ");
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	requests_remove_owner(requests, &one);
	calls[0] = '\0';
	requests_remove_owner(requests, &other);
	assert_contains(calls, "closed ");
	assert_int_equal(requests_counts(requests)->in_flight, 0);
	requests_free(requests);
	loop_free(loop);
	return 0;
}

static enum step_outcome report_line(struct request_owner *owner, const char *text)
{
	struct gate_line line;

	assert_int_equal(gate_line_parse(text, strlen(text), &line), GATE_LINE_STEP);
	return requests_step(requests, owner, &line, now.now_ns);
}

static void pass_ms(int64_t ms)
{
	now.now_ns += ms * NS_PER_MS;
	loop_run_once(loop, 0);
}

TEST(lines_are_a_verb_and_an_id)
{
	static const char *const malformed[] = { "begin",      "beg 1",	      "begins 1",
						 "end 1 wait", "begin 1 now", "begin 1 wait x",
						 "end \x7f",   "end \xc3\xa9" };
	const char *spaced = " BEGIN\ta-1  Wait ";
	struct gate_line line;

	assert_int_equal(gate_line_parse(spaced, strlen(spaced), &line), GATE_LINE_STEP);
	assert_true(line.step == REQUEST_BEGIN && line.waits && line.id_length == 3);
	assert_memory_equal(line.id, "a-1", 3);
	assert_int_equal(gate_line_parse("begin wait", 10, &line), GATE_LINE_STEP);
	assert_false(line.waits);
	assert_int_equal(gate_line_parse(" \t", 2, &line), GATE_LINE_BLANK);
	assert_int_equal(gate_line_parse("end 1\0002", 7, &line), GATE_LINE_MALFORMED);
	for_each(text, malformed, ARRAY_SIZE(malformed))
		assert_int_equal(gate_line_parse(*text, strlen(*text), &line), GATE_LINE_MALFORMED);
}

TEST(a_damaged_line_is_never_read_past_its_end)
{
	static const char whole[] = "begin 12345 wait";
	unsigned short seed[3] = { 5, 6, 7 };
	size_t steps = 0;

	for (int round = 0; round < 20000; round++) {
		size_t length = 1 + (size_t)nrand48(seed) % strlen(whole);
		char *bytes = memcpy(memory_alloc(length, 1), whole, length);
		struct gate_line line;

		bytes[(size_t)nrand48(seed) % length] = (char)nrand48(seed);
		if (gate_line_parse(bytes, length, &line) == GATE_LINE_STEP) {
			assert_true(line.id_length && line.id + line.id_length <= bytes + length);
			steps++;
		}
		free(bytes);
	}
	assert_in_range(steps, 100, 19000);
}

TEST(a_request_gives_its_three_latencies)
{
	report_line(&one, "begin a");
	pass_ms(40);
	report_line(&one, "first a");
	pass_ms(10);
	report_line(&one, "token a");
	pass_ms(20);
	report_line(&one, "token a");
	pass_ms(5);
	report_line(&one, "end a");
	assert_calls("begin first ttft=40 token token request=75 tpot=15 end ");

	report_line(&one, "begin a");
	pass_ms(7);
	report_line(&one, "token a");
	report_line(&one, "end a");
	assert_calls("begin first ttft=7 request=7 end ");
}

TEST(an_id_belongs_to_its_owner_and_ends_with_it)
{
	report_line(&one, "begin a");
	assert_int_equal(report_line(&other, "end a"), STEP_UNKNOWN_ID);
	assert_int_equal(report_line(&one, "token ab"), STEP_UNKNOWN_ID);
	report_line(&other, "begin a");
	requests_remove_owner(requests, &one);
	requests_add_owner(requests, &one, 1);
	assert_int_equal(report_line(&one, "end a"), STEP_UNKNOWN_ID);
	assert_calls("begin begin lapsed closed open ");
	assert_int_equal(requests_counts(requests)->in_flight, 1);
}

TEST(a_request_lapses_a_minute_after_its_last_line)
{
	report_line(&one, "begin renewed");
	report_line(&one, "begin silent");
	pass_ms(59999);
	report_line(&one, "begin renewed");
	assert_calls("begin begin ");
	pass_ms(1);
	assert_calls("lapsed ");
	assert_int_equal(report_line(&one, "end silent"), STEP_UNKNOWN_ID);
	pass_ms(59998);
	assert_calls("");
	pass_ms(1);
	assert_calls("lapsed ");
	assert_int_equal(requests_counts(requests)->lapsed, 2);
}

TEST(requests_in_flight_are_limited_over_all_owners)
{
	char text[32];

	for (int i = 0; i < LIMIT_GATE_REQUESTS; i++) {
		snprintf(text, sizeof(text), "begin %d", i);
		assert_int_equal(report_line(&one, text), STEP_ACCEPTED);
	}
	assert_int_equal(report_line(&other, "begin 7"), STEP_OVER_LIMIT);
	assert_int_equal(report_line(&one, "begin 7"), STEP_ACCEPTED);
	assert_int_equal(report_line(&one, "end 7"), STEP_ACCEPTED);
	assert_int_equal(report_line(&other, "begin 7"), STEP_ACCEPTED);
}

TEST(a_whole_reply_is_reported_once_and_a_discarded_request_leaves_no_latency)
{
	report_line(&one, "begin 1");
	report_line(&one, "whole 1");
	report_line(&one, "whole 1");
	report_line(&one, "discard 1");
	report_line(&one, "end 1");
	assert_calls("begin whole discard lapsed ");
	report_line(&one, "begin 2");
	report_line(&one, "first 2");
	report_line(&one, "whole 2");
	assert_calls("begin first ttft=0 ");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lines_are_a_verb_and_an_id),
		cmocka_unit_test(a_damaged_line_is_never_read_past_its_end),
		WITH_FIXTURE(a_request_gives_its_three_latencies),
		WITH_FIXTURE(an_id_belongs_to_its_owner_and_ends_with_it),
		WITH_FIXTURE(a_request_lapses_a_minute_after_its_last_line),
		WITH_FIXTURE(requests_in_flight_are_limited_over_all_owners),
		WITH_FIXTURE(
			a_whole_reply_is_reported_once_and_a_discarded_request_leaves_no_latency),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
