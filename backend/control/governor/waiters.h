/*
 * Replies to the requests that wait until the offline queues are off the GPU, as the gate's "begin
 * ID wait" does. It implements governor_wait(), and runs on the control thread.
 */
#ifndef CONTROL_GOVERNOR_WAITERS_H
#define CONTROL_GOVERNOR_WAITERS_H

#include "control/governor/state.h"

void waiters_init(struct governor *governor);
/* Replies to all waiters if every job is suspended, or if it is clear that one will not be. */
void waiters_reply_if_known(struct governor *governor);

#endif
