/*
 * The holder's main loop. It waits for messages, signals and deadlines, and after each brings the
 * queues of the held process in line with the claims on it.
 */
#ifndef HELPERS_HOLD_MAIN_LOOP_H
#define HELPERS_HOLD_MAIN_LOOP_H

#include "helpers/hold/target.h"

/*
 * Runs until no claim is left or the hold must end, and then releases @target, which must have been
 * opened. @first_fd leads to the first claimant. Returns HOLD_OK once the claimants have been told
 * of the end, or else why the loop could not start. Every signal must be blocked.
 */
struct hold_outcome main_loop_run(struct hold_target *target, int first_fd);

#endif
