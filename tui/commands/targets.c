/*
 * `gputop-qos targets` lists what can follow `suspend` and the other commands that name a job. The
 * shell's completion uses it. commands/commands.h declares the command, and the table in
 * commands/commands.c lists it.
 */
#include "qos/targets.h"

#include <stdio.h>

#include "commands/commands.h"

static void print_target(const char *target)
{
	puts(target);
}

static int run_targets(const struct invocation *invocation, struct error *error)
{
	return targets_list(invocation->settings, print_target, error) ? STATUS_DONE
								       : (int)error->status;
}

const struct command targets_command = {
	.name = "targets",
	.usage = "",
	.summary = "List the matches and pids that name the GPU jobs, one a line.",
	.examples = {
		{ "targets",
		  "List what can follow suspend, resume, governor off, doctor and inspect." },
	},
	.options = "demo root",
	.ignores_config = true,
	.run = run_targets,
};
