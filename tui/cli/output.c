#include "cli/output.h"

#include <errno.h>
#include <stdio.h>

static void print_event(void *context, const struct event *event)
{
	const struct invocation *invocation = context;
	FILE *stream = event->level == EVENT_INFO && !invocation->program ? stdout : stderr;

	if (stream == stdout && invocation->settings->json)
		return;
	fprintf(stream, "%s%s%s\n", stream == stderr ? "gputop-qos: " : "",
		invocation->settings->demo ? "SIMULATED: " : "", event->text);
}

static void print_json(const char *json)
{
	puts(json);
	output_flush();
}

struct oneshot_request output_oneshot_request(const struct invocation *invocation)
{
	return (struct oneshot_request){
		.settings = invocation->settings,
		.targets = invocation->operands,
		.target_count = invocation->operand_count,
		.report = print_event,
		.report_json = print_json,
		.context = (void *)invocation,
	};
}

int output_flush(void)
{
	static int failure;

	if (!failure && (fflush(stdout) != 0 || ferror(stdout)))
		failure = errno ? errno : EIO;
	return failure;
}
