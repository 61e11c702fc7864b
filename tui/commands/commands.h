/* The subcommands. Each is a file in this folder and a row in the table of commands.c. */
#ifndef COMMANDS_COMMANDS_H
#define COMMANDS_COMMANDS_H

#include "qos/error.h"
#include "qos/settings.h"

struct invocation {
	const struct settings *settings;
	char **operands;
	size_t operand_count;
	char **program; /* what follows "--", ending in NULL; NULL if there is none */
};

struct command {
	const char *name;
	const char *usage; /* what follows the name */
	const char *summary;
	size_t max_operands;
	bool takes_program;
	bool replays;
	bool ignores_config;
	bool survives_bad_config; /* a typing error there must not keep a job held */
	/* Returns the exit status. If it also sets @error, main() prints that. */
	int (*run)(const struct invocation *invocation, struct error *error);
};

extern const struct command console_command, snapshot_command, suspend_command, resume_command;
extern const struct command serve_command, governor_command;
extern const struct command rdma_probe_command;
extern const struct command simulate_command;

extern const struct command doctor_command, selftest_command, capture_command;

/* Ends in NULL. The first is the console, which needs no name. */
extern const struct command *const commands[];

#endif
