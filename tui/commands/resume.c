/*
 * `gputop-qos resume TARGET... | --all` ends holds, whoever made them. It is the way out of
 * trouble, so it runs even if the configuration file has errors. commands/commands.h declares the
 * command, and the table in commands/commands.c lists it.
 */
#include "cli/output.h"
#include "commands/commands.h"
#include "qos/limits.h"

static int run_resume(const struct invocation *invocation, struct error *error)
{
	struct oneshot_request request = output_oneshot_request(invocation);

	if (invocation->settings->all == !request.target_count)
		return oneshot_resume(&request, error);
	error_set(error, STATUS_USAGE,
		  "resume takes either TARGET... or --all; give one of the two");
	return STATUS_USAGE;
}

const struct command resume_command = {
	.name = "resume",
	.usage = "TARGET... | --all [--json]",
	.summary = "End holds, whoever made them, and repair a stuck job.",
	.examples = {
		{ "resume job:slurm:8812",
		  "End every hold on that job." },
		{ "resume --all",
		  "End every hold on the node, whatever state other programs are in." },
	},
	.options = "demo",
	.max_operands = LIMIT_PROCESSES,
	.survives_bad_config = true,
	.run = run_resume,
};
