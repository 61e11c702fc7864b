/*
 * Splits the command line into a subcommand, its operands, and options, which may come before or
 * after it. Parsing and applying are separate steps, because main() applies the options twice: once
 * to learn which configuration file to read, and again on top of that file's values.
 */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "cli/command.h"
#include "cli/options.h"

struct given_option {
	const struct option_row *row;
	const char *text; /* its value; NULL if none was given */
};

struct arguments {
	const struct command *const *commands; /* the table that was passed to arguments_parse() */
	const struct command *command;
	struct invocation invocation; /* main() fills in its settings later */
	struct given_option *options;
	size_t option_count;
};

/*
 * Parses @argv, into which the result points. @commands ends in NULL, and its first entry is the
 * default. Call arguments_release() whether this succeeds or not.
 */
bool arguments_parse(struct arguments *arguments, const struct command *const *commands, int argc,
		     char **argv, struct error *error);
void arguments_release(struct arguments *arguments);

/* Checks the values of the given options and stores them, over whatever @settings holds. */
bool arguments_apply(const struct arguments *arguments, struct settings *settings,
		     struct error *error);

#endif
