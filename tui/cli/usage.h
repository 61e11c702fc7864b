#ifndef CLI_USAGE_H
#define CLI_USAGE_H

#include "cli/command.h"

/* Prints the help for one command; for the console, that of the whole program. */
void usage_print(const struct command *const *commands, const struct command *command);

#endif
