/*
 * `gputop-qos rdma-probe` tests an RDMA path with real packets. The work needs libibverbs, so this
 * process replaces itself with the helper gputop-qos-verbs, and returns only if that fails.
 * commands/commands.h declares the command, and the table in commands/commands.c lists it.
 */
#include "commands/commands.h"
#include "qos/probe.h"

static int run_rdma_probe(const struct invocation *invocation, struct error *error)
{
	const struct settings *settings = invocation->settings;

	if (settings->demo || settings->root || settings->replay)
		error_set(error, STATUS_USAGE,
			  "rdma-probe sends real packets; leave out --demo, --root and --replay");
	else
		probe_exec_helper(settings, error);
	return (int)error->status;
}

const struct command rdma_probe_command = {
	.name = "rdma-probe",
	.usage = "[--json] [--qps N] [--size BYTES] [--listen ADDRESS | --connect HOST]",
	.summary = "Check an RDMA path with timed, verified echoes; loopback by default.",
	.examples = {
		{ "rdma-probe",
		  "Test this node's first active port against itself." },
		{ "rdma-probe --listen 10.0.0.7",
		  "Wait on this node for one probe." },
		{ "rdma-probe --connect 10.0.0.7",
		  "Test the path to that node, from another." },
	},
	.ignores_config = true,
	.run = run_rdma_probe,
};
