#include "qos/selftest.h"

#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#include "cli/checklist.h"
#include "commands/commands.h"
#include "qos/text.h"

static bool confirm(void *context, const char *warning, struct error *error)
{
	const struct settings *settings = context;
	char line[64] = "";

	fprintf(stderr, "gputop-qos: %s.\n", warning);
	if (settings->yes)
		return true;
	if (!isatty(STDIN_FILENO))
		return error_set(error, STATUS_REFUSED,
				 "there is no terminal to ask on; wait until the GPUs are free, or "
				 "give --yes");
	fputs("Go ahead? [y/N] ", stderr);
	fflush(stderr);
	const char *answer = fgets(line, sizeof(line), stdin) ? text_trim(line) : "";

	return strcasecmp(answer, "y") == 0 || strcasecmp(answer, "yes") == 0 ||
	       error_set(error, STATUS_REFUSED, "called off; nothing was touched");
}

static void report(void *context, const struct check *check)
{
	(void)context;
	checklist_print(check);
	fflush(stdout);
}

static int run_selftest(const struct invocation *invocation, struct error *error)
{
	const struct selftest_request request = {
		.settings = invocation->settings,
		.confirm = confirm,
		.report = report,
		.context = (void *)invocation->settings,
	};

	if (!selftest_run(&request, error))
		return (int)error->status;
	puts("\nPassed: the queue stopped, resumed, and outlived its holder.");
	return STATUS_DONE;
}

const struct command selftest_command = {
	.name = "selftest",
	.usage = "[--gpu N] [--yes]",
	.summary = "Suspend and resume a throwaway GPU process, and time it.",
	.run = run_selftest,
};
