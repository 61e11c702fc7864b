/* Syslog lines for the ends that no claimant is left to report. Never waits for the logger. */
#ifndef HELPERS_HOLD_LOG_H
#define HELPERS_HOLD_LOG_H

#include "hold/protocol/claims.h"

/* Before the claimants are told. @outcome, unless HOLD_OK, is ending every claim. */
void log_orphans(const struct claims *claims, pid_t pid, struct hold_outcome outcome);
void log_outcome(pid_t pid, struct hold_outcome outcome);
void log_repair(pid_t pid);

#endif
