/*
 * Remembers, until the driver is loaded again, that it has the older ptrace rule: every debug call
 * but DISABLE must come from the job's tracer. Under the newer rule only ENABLE must. The one way
 * to tell them apart is an untraced call, whose failure the driver writes to the kernel's log, so
 * only the first holder should make it. Tracing for each call works under both rules.
 */
#ifndef HELPERS_HOLD_PTRACE_RULE_H
#define HELPERS_HOLD_PTRACE_RULE_H

#include <stdbool.h>

bool ptrace_rule_is_known_older(void);
void ptrace_rule_remember_older(void);

#endif
