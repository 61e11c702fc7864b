/* Output that several subcommands share: the events of `suspend` and `resume`, and write errors. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "cli/command.h"
#include "qos/oneshot.h"

/*
 * Returns a request for the invocation's targets whose events are printed as they happen. Warnings
 * and errors go to stderr. The rest goes to stdout, unless a command after "--" or --json uses
 * that.
 */
struct oneshot_request output_oneshot_request(const struct invocation *invocation);

/*
 * Flushes stdout. Returns 0, or the errno of the first failure, which it remembers. Call it right
 * after printing, before another call can change errno.
 */
int output_flush(void);

#endif
