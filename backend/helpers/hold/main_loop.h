#ifndef HELPERS_HOLD_MAIN_LOOP_H
#define HELPERS_HOLD_MAIN_LOOP_H

#include "helpers/hold/target.h"

/*
 * The holder's loop: keeps a seized target's queues in line with the claims on it until none is
 * left or the hold must end, and releases it. Returns HOLD_OK once the claimants have been told, or
 * why it could not start. Every signal must be blocked.
 */
struct hold_outcome main_loop_run(struct hold_target *target, int first_fd);

#endif
