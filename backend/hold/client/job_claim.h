/* One claim on a whole job: takes its ranks through each step together, all or nothing. */
#ifndef HOLD_CLIENT_JOB_CLAIM_H
#define HOLD_CLIENT_JOB_CLAIM_H

#include "hold/client/holder_process.h"
#include "hold/client/holders.h"

/* Each adds itself to @list, and removes and frees itself when it is over. */
struct lockstep;

void lockstep_start(struct lockstep **list, struct program *program, uint64_t id,
		    const struct holders_request *request);
/* NULL once its last event has been given. */
struct lockstep *lockstep_find(struct lockstep *list, uint64_t id);

void lockstep_toggle(struct lockstep *job, bool suspend);
void lockstep_renew(struct lockstep *job);
void lockstep_drop(struct lockstep *job);
void lockstep_leave(struct lockstep *job);
void lockstep_free(struct lockstep *job);

#endif
