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
	char **operands;
	size_t operand_count;
	char **program; /* the words after "--", ending in NULL; NULL without "--" */
};

struct command {
	const char *name;
	const char *usage; /* what follows the name in the help */
	const char *summary;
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
