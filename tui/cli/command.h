/* The interface between main() and a subcommand. The subcommands themselves are in commands/. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "qos/error.h"
#include "qos/settings.h"

/*
 * An invocation is what main() passes to a subcommand: the settings, and the words that are not
 * options.
 */
struct invocation {
	const struct settings *settings;
	const struct arguments *arguments; /* the command line that this is part of */
	char **operands;
	size_t operand_count;
	char **program; /* the words after "--", ending in NULL; NULL without "--" */
};

struct command_example {
	const char *arguments; /* what follows "gputop-qos " */
	const char *purpose;
};

#define COMMAND_MAX_EXAMPLES 5

struct command {
	const char *name;
	const char *usage; /* what follows the name in the help */
	const char *summary;
	/* Its --help starts with these. A unit test requires at least one, and parses each. */
	struct command_example examples[COMMAND_MAX_EXAMPLES];
	/*
	 * Every command accepts the options whose row names no commands, but its --help lists only
	 * these of them, which are given between spaces.
	 */
	const char *options;
	size_t max_operands;
	bool takes_program;  /* it accepts "-- COMMAND..." */
	bool replays;	     /* it accepts --replay */
	bool ignores_config; /* the configuration file is not read for it */
	/* It runs despite an error in the configuration file, which must never keep a job held. */
	bool survives_bad_config;
	/* Returns the exit status. If it also sets @error, main() prints that. */
	int (*run)(const struct invocation *invocation, struct error *error);
};

#endif
