/* Requests that wait until the offline queues are off the GPU. */
#ifndef CONTROL_GOVERNOR_WAITERS_H
#define CONTROL_GOVERNOR_WAITERS_H

#include "control/governor/state.h"

void waiters_init(struct governor *governor);
/* Answers them, if the answer is known. */
void waiters_reply_if_known(struct governor *governor);

#endif
