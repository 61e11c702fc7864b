/*
 * `gputop-qos reload` asks the running `serve`, over its admin socket, to read its configuration
 * file again, and prints what came of that.
 * commands/commands.h declares the command, and the table in commands/commands.c lists it.
 */
#include <stdio.h>
#include <stdlib.h>

#include "cli/arguments.h"
#include "commands/commands.h"
#include "qos/memory.h"
#include "qos/reload.h"
#include "qos/text.h"

/* Someone who gives a setting here would otherwise believe that `serve` has got it. */
static bool check_options(const struct arguments *arguments, struct error *error)
{
	for_each(option, arguments->options, arguments->option_count) {
		const char *name = option->row->name;

		if (text_equal(name, "config") ||
		    (options_is_config_key(option->row) && !text_equal(name, "readonly")))
			return error_set(error, STATUS_USAGE,
					 "--%s does not go with 'reload'; change the file that "
					 "serve was started with",
					 name);
	}
	return true;
}

static int run_reload(const struct invocation *invocation, struct error *error)
{
	char *report = check_options(invocation->arguments, error)
			       ? admin_client_reload(invocation->settings, error)
			       : NULL;

	if (!report)
		return (int)error->status;
	puts(report);
	free(report);
	return STATUS_DONE;
}

const struct command reload_command = {
	.name = "reload",
	.usage = "",
	.summary = "Have the running serve read its configuration file again.",
	.examples = {
		{ "reload",
		  "Apply new roles, services, SLOs, sources or policy, and keep all holds." },
	},
	.ignores_config = true,
	.run = run_reload,
};
