/* The command line: options, before or after one subcommand and its operands. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "cli/command.h"
#include "cli/options.h"

struct given_option {
	const struct option_row *row;
	const char *text;
};

struct arguments {
	const struct command *const *commands;
	const struct command *command;
	struct invocation invocation; /* all but its settings */
	struct given_option *options;
	size_t option_count;
};

/* Points into @argv. Call arguments_release() whether it succeeds or not. */
bool arguments_parse(struct arguments *arguments, const struct command *const *commands, int argc,
		     char **argv, struct error *error);
void arguments_release(struct arguments *arguments);

/* Sets the options that were given, over whatever @settings holds. */
bool arguments_apply(const struct arguments *arguments, struct settings *settings,
		     struct error *error);

#endif
