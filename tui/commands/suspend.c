/*
 * `gputop-qos suspend TARGET...` holds jobs, for a time or while a command runs. The backend does
 * the work (qos/oneshot.h), and cli/output.c prints its events. commands/commands.h declares the
 * command, and the table in commands/commands.c lists it.
 */
#include "cli/output.h"
#include "commands/commands.h"
#include "qos/limits.h"

static int run_suspend(const struct invocation *invocation, struct error *error)
{
	struct oneshot_request request = output_oneshot_request(invocation);

	if (request.target_count)
		return oneshot_suspend(&request, invocation->program, error);
	error_set(error, STATUS_USAGE,
		  "suspend needs a PID or a MATCH; `gputop-qos targets` lists them");
	return STATUS_USAGE;
}

const struct command suspend_command = {
	.name = "suspend",
	.usage = "TARGET... [--for DURATION] [--dry-run] [--json] [-- COMMAND...]",
	.summary = "Take each job's queues off the GPU, for a time or while COMMAND runs.",
	.examples = {
		{ "suspend job:slurm:8812 --for 20s",
		  "Hold every rank of that job on this node for 20 seconds." },
		{ "suspend user:research --dry-run",
		  "Say what would be held, and touch nothing." },
		{ "suspend 41207 -- ./load-test",
		  "Hold that process's job while the command runs." },
	},
	.options = "online offline max-hold release-on grace demo config",
	.max_operands = LIMIT_PROCESSES,
	.takes_program = true,
	.run = run_suspend,
};
