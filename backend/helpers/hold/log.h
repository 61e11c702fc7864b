/*
 * The holder's syslog lines. It logs only what no claimant is left to report, and never waits for
 * the logger.
 */
#ifndef HELPERS_HOLD_LOG_H
#define HELPERS_HOLD_LOG_H

#include "hold/protocol/claims.h"

/*
 * Logs the end of each claim whose claimant has left. Call it before the claimants are told.
 * @outcome, unless it is HOLD_OK, is ending every claim.
 */
void log_unattended_ends(const struct claims *claims, pid_t pid, struct hold_outcome outcome);
void log_outcome(pid_t pid, struct hold_outcome outcome);
void log_repair(pid_t pid);
void log_repair_given_up(pid_t pid);

#endif
