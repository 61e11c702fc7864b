#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "cli/command.h"
#include "qos/oneshot.h"

/* A request whose outcomes are printed: trouble on stderr, and the rest on stdout if it is free. */
struct oneshot_request output_oneshot_request(const struct invocation *invocation);

/* Flushes stdout. Returns 0, or the errno of its first failure, so call it right after printing. */
int output_flush(void);

#endif
