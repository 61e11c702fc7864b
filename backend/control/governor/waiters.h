/*
 * Replies to the requests that wait until the offline queues are off their service's GPUs, as the
 * gate's "begin ID wait" does. It implements governor_wait(), and runs on the control thread.
 */
#ifndef CONTROL_GOVERNOR_WAITERS_H
#define CONTROL_GOVERNOR_WAITERS_H

#include "control/governor/state.h"

void waiters_init(struct governor_client *client);
/* Replies to each waiter whose jobs are all suspended, or of which one clearly will not be. */
void waiters_reply_if_known(struct governor *governor);

#endif
