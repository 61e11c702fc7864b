#include "commands/commands.h"

const struct command *const commands[] = {
	&snapshot_command,
	NULL,
};
