/*
 * `gputop-qos selftest` suspends and resumes a GPU process that it starts for the purpose. The
 * backend runs the test; this file asks for consent if other jobs are on the GPUs, and prints each
 * step. commands/commands.h declares the command, and the table in commands/commands.c lists it.
 */
#include "qos/selftest.h"

#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#include "cli/checklist.h"
#include "commands/commands.h"
#include "qos/text.h"

static bool ask_consent(void *context, const char *warning, struct error *error)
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
	const char *reply = fgets(line, sizeof(line), stdin) ? text_trim(line) : "";

	return strcasecmp(reply, "y") == 0 || strcasecmp(reply, "yes") == 0 ||
	       error_set(error, STATUS_REFUSED, "called off; nothing was touched");
}

static void print_check(void *context, const struct check *check)
{
	(void)context;
	checklist_print(check);
	fflush(stdout);
}

static int run_selftest(const struct invocation *invocation, struct error *error)
{
	const struct selftest_request request = {
		.settings = invocation->settings,
		.confirm = ask_consent,
		.report = print_check,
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
	.examples = {
		{ "selftest",
		  "Prove that a hold works here. It briefly preempts the other jobs." },
		{ "selftest --gpu 3 --yes",
		  "Test GPU 3, without asking." },
	},
	.run = run_selftest,
};
