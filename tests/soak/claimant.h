/* Runs gputop-qos in a round as an operator would: as a command, a console or a daemon. */
#ifndef SOAK_CLAIMANT_H
#define SOAK_CLAIMANT_H

#include "round.h"

void claimant_start(struct round *round);
/* Keeps a console's terminal from filling up. */
void claimant_drain(struct round *round);
/* Has a console or daemon ask for the hold. To be repeated, since it may not be ready yet. */
void claimant_request_hold(struct round *round);
/* Has a console or daemon begin to resume, or to suspend again. */
void claimant_toggle(struct round *round);
/* Returns true once `suspend` has placed its hold and started its COMMAND. */
bool claimant_has_started_command(const struct round *round);
void claimant_end(struct round *round);
/* A second operator's `resume`, or short `suspend`. */
void claimant_run_command(struct round *round, bool suspends, pid_t pid);

#endif
