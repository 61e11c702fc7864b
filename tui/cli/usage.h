/* Prints --help, from the tables of subcommands and options. */
#ifndef CLI_USAGE_H
#define CLI_USAGE_H

#include "cli/command.h"

/* Prints the help for @command. For commands[0], the default, it also lists the other commands. */
void usage_print(const struct command *const *commands, const struct command *command);

#endif
