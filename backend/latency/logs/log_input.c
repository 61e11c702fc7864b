#include "latency/logs/log_input.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "latency/logs/log_reader.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"

struct log_input {
	struct latency_input input;
	const struct input_context *context;
	char *path;
	struct log_reader *reader;
	bool is_slow; /* it once used up a whole timeout, so it is not waited for again */
};

/*
 * Returns the log's state, and appends to @reason what is wrong, apart from lines that were not
 * understood. @silence_ns is the time since the last good line.
 */
static enum source_state check_status(const struct input_context *context,
				      const struct log_reader_status *status, int64_t silence_ns,
				      char *reason, size_t size)
{
	const char *problem = NULL;

	if (status->failure[0])
		problem = status->failure;
	else if (!status->is_caught_up && (context->covers_all || !status->good_lines))
		problem = context->covers_all
				  ? "its end did not come in time; to follow it, use -n COUNT"
				  : "still being read";
	else if (!status->good_lines && (status->bad_lines || status->skipped.number))
		problem = "no line gave a latency";
	else if (!status->good_lines)
		problem = status->has_ended
				  ? "it ended without a line; check the command that feeds it"
				  : "no line yet; have the service write one for each request";
	else if (!context->covers_all && status->has_ended)
		problem = "it has ended; check the command that feeds it";
	if (problem) {
		text_append(reason, size, "%s", problem);
		return status->good_lines ? SOURCE_STALE : SOURCE_UNAVAILABLE;
	}
	if (context->covers_all || silence_ns <= context->source->settings->window_ns)
		return SOURCE_OK;
	text_append(reason, size,
		    "no latency for %s; check that the service has requests and "
		    "flushes each line",
		    units_duration(silence_ns).text);
	return SOURCE_STALE;
}

static struct input_health format_health(const struct input_context *context, const char *path,
					 const struct log_reader_status *status)
{
	int64_t silence_ns = clock_now_ns(context->source->clock) - status->newest.end_ns;
	struct input_health health = { .age_ms = { status->newest.known, silence_ns / NS_PER_MS } };
	char problem[sizeof(health.reason)] = "", notes[sizeof(health.reason)] = "";

	health.state = check_status(context, status, silence_ns, problem, sizeof(problem));
	if (problem[0])
		text_append(notes, sizeof(notes), "; %s", problem);
	if (!status->good_lines && status->skipped.number) {
		text_append(notes, sizeof(notes), "; no --latency-regex matches ");
		line_quote_append(&status->skipped, notes, sizeof(notes));
	}
	log_remarks_append(&status->remarks, status->bad_lines > status->good_lines, notes,
			   sizeof(notes));
	if (status->bad_lines)
		text_append(notes, sizeof(notes), "; %" PRId64 " line%s not understood, such as %s",
			    status->bad_lines, text_plural((size_t)status->bad_lines),
			    status->bad_line);
	if (notes[0])
		text_format(health.reason, sizeof(health.reason), "%.200s: %s",
			    strcmp(path, "-") ? path : "standard input", notes + strlen("; "));
	return health;
}

static void wait_for_reader(struct latency_input *input, int64_t deadline_ns)
{
	struct log_input *log_input = CONTAINER_OF(input, struct log_input, input);

	if (log_input->is_slow)
		return;
	bool had_time = clock_now_ns(&system_clock) < deadline_ns;

	log_reader_catch_up(log_input->reader, deadline_ns);
	log_input->is_slow = had_time && clock_now_ns(&system_clock) >= deadline_ns;
}

static struct input_health report_health(struct latency_input *input, struct snapshot *draft,
					 const struct sample_request *request)
{
	const struct log_input *log_input = CONTAINER_OF(input, struct log_input, input);
	struct log_reader_status status = log_reader_status(log_input->reader);
	const char *name = arena_text(draft->arena, log_input->path);

	(void)request;
	for_each(series, draft->latency, draft->latency_count)
		if (text_equal(series->source, name))
			series->bad_lines = status.bad_lines;
	return format_health(log_input->context, log_input->path, &status);
}

static void close_input(struct latency_input *input)
{
	struct log_input *log_input = CONTAINER_OF(input, struct log_input, input);

	log_reader_close(log_input->reader);
	free(log_input->path);
	free(log_input);
}

struct latency_input *log_input_open(const struct input_context *context, const char *path,
				     struct error *error)
{
	struct log_reader *reader =
		log_reader_open(context->source, path, context->covers_all, context->store, error);

	if (!reader)
		return NULL;
	struct log_input *log_input = memory_alloc(1, sizeof(*log_input));

	log_input->context = context;
	log_input->path = memory_copy_text(path);
	log_input->reader = reader;
	log_input->input = (struct latency_input){ .name = log_input->path,
						   .collect = wait_for_reader,
						   .report = report_health,
						   .close = close_input };
	return &log_input->input;
}
