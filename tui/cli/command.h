#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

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

#endif
