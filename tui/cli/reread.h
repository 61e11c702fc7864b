/*
 * Reads the configuration file again for a running `serve`, and compares the result with the
 * settings in force. The table of options says which keys may change without a restart.
 */
#ifndef CLI_REREAD_H
#define CLI_REREAD_H

#include "cli/arguments.h"
#include "qos/reload.h"

/* Returns the reader for a program that was started with @arguments and runs with @settings. */
struct settings_reader reread_make_reader(const struct arguments *arguments,
					  const struct settings *settings);

#endif
