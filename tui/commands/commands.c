#include "commands/commands.h"

const struct command *const commands[] = {
	&snapshot_command,
	&suspend_command,
	&resume_command,
	NULL,
};
