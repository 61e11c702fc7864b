/*
 * `gputop-qos report` says what happened in a period, from the history of `serve` or from a
 * recording. The backend adds it up, and tables/report_text.c words it. commands/commands.h
 * declares the command, and the table in commands/commands.c lists it.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "commands/commands.h"
#include "qos/clock.h"
#include "qos/report.h"
#include "qos/text.h"
#include "qos/time_text.h"
#include "tables/report_text.h"

static bool parse_period(const struct settings *settings, struct report_request *request,
			 struct error *error)
{
	int64_t now_ms = clock_wall_ms(&system_clock);

	request->since_ms = INT64_MIN;
	request->until_ms = INT64_MAX;
	if (settings->since && !time_text_parse(settings->since, now_ms, &request->since_ms, error))
		return error_prefix(error, "--since");
	if (settings->until && !time_text_parse(settings->until, now_ms, &request->until_ms, error))
		return error_prefix(error, "--until");
	return request->since_ms <= request->until_ms ||
	       error_set(error, STATUS_USAGE,
			 "--since %.60s is later than --until %.60s; swap them", settings->since,
			 settings->until);
}

/* A month can have more events than we would keep in memory, so they come first, as they are read.
 */
static void print_event(void *context, const struct event *event)
{
	bool *has_begun = context;
	char *json = report_event_to_json(event);

	printf("%s%s", *has_begun ? "," : "{\"events\":[", json);
	*has_begun = true;
	free(json);
}

static void print_rest_of_json(const struct report *report, bool has_begun)
{
	char *json = report_to_json(report);

	printf("%s],%s\n", has_begun ? "" : "{\"events\":[", json + 1);
	free(json);
}

static int run_report(const struct invocation *invocation, struct error *error)
{
	const struct settings *settings = invocation->settings;
	bool has_begun = false;
	struct report_request request = { .handle_event = settings->json ? print_event : NULL,
					  .context = &has_begun };

	if (!parse_period(settings, &request, error))
		return (int)error->status;
	char *history = report_default_path(settings);

	request.path = invocation->operand_count ? invocation->operands[0]
		       : settings->replay	 ? settings->replay
						 : history;
	struct report *report = report_build(&request, error);

	free(history);
	if (!report)
		return (int)error->status;
	if (settings->json)
		print_rest_of_json(report, has_begun);
	else
		report_text_print(report, stdout);
	if (report->damaged_lines)
		fprintf(stderr, "gputop-qos: passed over %" PRId64 " damaged line%s, first at %s\n",
			report->damaged_lines, text_plural((size_t)report->damaged_lines),
			report->damage);
	report_free(report);
	return STATUS_DONE;
}

const struct command report_command = {
	.name = "report",
	.usage = "[--since TIME] [--until TIME] [--json] [FILE]",
	.summary = "Say how the SLOs were met, who was held, and what the alarms were.",
	.examples = {
		{ "report --since 'yesterday 18:00' --until 08:00",
		  "Say what happened last night, from the history that serve keeps." },
		{ "report --since 7d --json",
		  "Give the last week, with every event, to a script." },
		{ "report night.jsonl",
		  "Sum up a recording." },
	},
	.options = "config history",
	.max_operands = 1,
	.replays = true,
	.run = run_report,
};
