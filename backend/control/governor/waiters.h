/* Requests that wait until the offline queues are off the GPU. */
#ifndef GOVERNOR_WAITERS_H
#define GOVERNOR_WAITERS_H

#include "governor/state.h"

void waiters_init(struct governor *governor);
/* Answers them, if the answer is known. */
void waiters_settle(struct governor *governor);

#endif
