#include "latency/latency.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "latency/amount.h"
#include "latency/reader.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"

#define SOURCE_NAME "latency"

struct input {
	const char *path;
	struct reader *reader;
	bool is_slow; /* it has outlasted our patience, and is not waited for again */
};

struct latency {
	struct source source;
	const struct source_context *context;
	bool covers_all;
	struct store *store;
	struct input *inputs;
	size_t input_count;
};

struct verdict {
	enum source_state state;
	struct opt_int age_ms;
	char reason[1024];
};

/* Appends what is wrong, apart from lines that were not understood. */
static enum source_state judge(const struct latency *latency, const struct reader_status *status,
			       int64_t silence_ns, char *reason, size_t size)
{
	const char *problem = NULL;

	if (status->failure[0])
		problem = status->failure;
	else if (!status->is_caught_up && (latency->covers_all || !status->good_lines))
		problem = latency->covers_all
				  ? "its end did not come in time; to follow it, use -n COUNT"
				  : "still being read";
	else if (!status->good_lines && status->bad_lines)
		problem = "no line gave a latency";
	else if (!status->good_lines)
		problem = status->has_ended
				  ? "it ended without a line; check the command that feeds it"
				  : "no line yet; have the service write one for each request";
	else if (!latency->covers_all && status->has_ended)
		problem = "it has ended; check the command that feeds it";
	if (problem) {
		text_append(reason, size, "%s", problem);
		return status->good_lines ? SOURCE_STALE : SOURCE_UNAVAILABLE;
	}
	if (latency->covers_all || silence_ns <= latency->context->settings->window_ns)
		return SOURCE_OK;
	text_append(reason, size,
		    "no latency for %s; check that the service has requests and "
		    "flushes each line",
		    units_duration(silence_ns).text);
	return SOURCE_STALE;
}

static struct verdict describe(const struct latency *latency, const char *path,
			       const struct reader_status *status)
{
	int64_t silence_ns = clock_now_ns(latency->context->clock) - status->newest.end_ns;
	struct verdict verdict = { .age_ms = { status->newest.known, silence_ns / NS_PER_MS } };
	char *reason = verdict.reason;
	size_t size = sizeof(verdict.reason);

	text_format(reason, size, "%.200s: ", strcmp(path, "-") ? path : "standard input");
	verdict.state = judge(latency, status, silence_ns, reason, size);
	if (status->bad_lines)
		text_append(reason, size, "%s%" PRId64 " line%s not understood, such as %s",
			    verdict.state == SOURCE_OK ? "" : "; ", status->bad_lines,
			    text_plural((size_t)status->bad_lines), status->bad_line);
	else if (verdict.state == SOURCE_OK)
		reason[0] = '\0';
	return verdict;
}

static void set_source(struct snapshot *draft, const char *name, const struct verdict *verdict)
{
	draft_set_source(draft, name, verdict->state, verdict->age_ms,
			 verdict->reason[0] ? verdict->reason : NULL);
}

static struct verdict report_input(const struct latency *latency, const struct input *input,
				   struct snapshot *draft)
{
	struct reader_status status = reader_status(input->reader);
	struct verdict verdict = describe(latency, input->path, &status);
	const char *name = arena_text(draft->arena, input->path);

	for_each(series, draft->latency, draft->latency_count)
		if (text_equal(series->source, name))
			series->bad_lines = status.bad_lines;
	set_source(draft, arena_format(draft->arena, SOURCE_NAME ":%s", name), &verdict);
	return verdict;
}

static void wait_for_inputs(struct latency *latency, int64_t patience_ns)
{
	int64_t deadline_ns = clock_now_ns(&system_clock) + patience_ns;

	for_each(input, latency->inputs, latency->input_count) {
		if (input->is_slow)
			continue;
		reader_catch_up(input->reader, deadline_ns);
		input->is_slow = clock_now_ns(&system_clock) >= deadline_ns;
	}
}

static bool has_observed(const struct latency *latency, const struct snapshot *draft)
{
	size_t source_count = 0;

	for_each(series, draft->latency, draft->latency_count)
		source_count +=
			series == draft->latency || !text_equal(series->source, series[-1].source);
	return source_count > latency->input_count;
}

/* Each input is listed as "latency:PATH", and "latency" is as good as the best of all. */
static void fill(struct source *source, struct snapshot *draft, const struct round *round)
{
	struct latency *latency = CONTAINER_OF(source, struct latency, source);
	struct verdict best = {
		.reason = "no latency source; add --latency FILE, with one latency a line",
	};

	wait_for_inputs(latency, round->patience_ns);
	store_report(latency->store, round->now_ns, draft);
	for_each(input, latency->inputs, latency->input_count) {
		struct verdict verdict = report_input(latency, input, draft);

		if (input == latency->inputs || verdict.state > best.state)
			best = verdict;
	}
	if (has_observed(latency, draft) && best.state != SOURCE_OK)
		best = (struct verdict){ .state = SOURCE_OK };
	set_source(draft, SOURCE_NAME, &best);
}

static void close_latency(struct source *source)
{
	struct latency *latency = CONTAINER_OF(source, struct latency, source);

	for_each(input, latency->inputs, latency->input_count)
		reader_close(input->reader);
	free(latency->inputs);
	store_free(latency->store);
	free(latency);
}

static bool check_path(const char *path, struct error *error)
{
	if (!*path)
		return error_set(error, STATUS_USAGE, "--latency is empty; name a file, FIFO or -");
	if (strstr(path, "://"))
		return error_set(error, STATUS_USAGE,
				 "--latency cannot read a URL; name a file, FIFO or - with one "
				 "latency a line");
	if (strcmp(path, "-") == 0 && isatty(STDIN_FILENO))
		return error_set(error, STATUS_USAGE,
				 "--latency - reads standard input, which is a terminal; pipe the "
				 "latencies in, or name a file");
	return true;
}

static bool add_input(struct latency *latency, const char *path, struct error *error)
{
	for_each(input, latency->inputs, latency->input_count)
		if (strcmp(input->path, path) == 0)
			return true;
	if (!check_path(path, error))
		return false;
	struct reader *reader =
		reader_open(latency->context, path, latency->covers_all, latency->store, error);

	if (reader)
		*ARRAY_PUSH(latency->inputs, latency->input_count) =
			(struct input){ .path = path, .reader = reader };
	return reader != NULL;
}

struct latency *latency_open(const struct source_context *context, struct spans *spans,
			     struct error *error)
{
	const struct settings *settings = context->settings;
	struct latency *latency = memory_alloc(1, sizeof(*latency));

	latency->source = (struct source){ fill, close_latency };
	latency->context = context;
	latency->covers_all = context->mode == MONITOR_REPORT && settings->count <= 1;
	latency->store = store_new(spans, latency->covers_all ? TIME_NEVER : settings->window_ns);
	for_each(path, settings->latency.items, settings->latency.count) {
		if (!add_input(latency, *path, error)) {
			close_latency(&latency->source);
			return NULL;
		}
	}
	return latency;
}

struct source *latency_source(struct latency *latency)
{
	return &latency->source;
}

void latency_observe(struct latency *latency, const char *source, enum metric metric,
		     int64_t end_ns, double ms)
{
	if (ms >= 0 && ms <= AMOUNT_LONGEST_MS)
		store_add(latency->store, source, metric,
			  (struct period){ true, end_ns - (int64_t)(ms * NS_PER_MS), end_ns }, ms);
}
