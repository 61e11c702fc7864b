/*
 * The subcommands. Each is a file in this folder, and an entry in the table in commands.c. A
 * command checks its operands, calls the backend through include/qos/, and prints the result.
 */
#ifndef COMMANDS_COMMANDS_H
#define COMMANDS_COMMANDS_H

#include "cli/command.h"

extern const struct command console_command, snapshot_command, suspend_command, resume_command,
	serve_command, governor_command, rdma_probe_command, simulate_command, doctor_command,
	selftest_command, capture_command, inspect_command, report_command, targets_command,
	status_command, reload_command;

/* The table ends in NULL. Its first entry is the console, which runs when no command is named. */
extern const struct command *const commands[];

#endif
