#include "commands/commands.h"

const struct command *const commands[] = {
	&console_command,
	&status_command,
	&snapshot_command,
	&suspend_command,
	&resume_command,
	&serve_command,
	&reload_command,
	&governor_command,
	&inspect_command,
	&report_command,
	&rdma_probe_command,
	&simulate_command,
	&doctor_command,
	&selftest_command,
	&capture_command,
	&targets_command,
	NULL,
};
