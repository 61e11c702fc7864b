/* The subcommands. Each is a file in this folder and a row in the table of commands.c. */
#ifndef COMMANDS_COMMANDS_H
#define COMMANDS_COMMANDS_H

#include "cli/command.h"

extern const struct command console_command, snapshot_command, suspend_command, resume_command,
	serve_command, governor_command, rdma_probe_command, simulate_command, doctor_command,
	selftest_command, capture_command;

/* Ends in NULL. The first is the console, which needs no name. */
extern const struct command *const commands[];

#endif
