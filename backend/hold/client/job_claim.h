/* One claim on a whole job: takes its ranks through each step together, all or nothing. */
#ifndef HOLD_CLIENT_JOB_CLAIM_H
#define HOLD_CLIENT_JOB_CLAIM_H

#include "hold/client/holder_process.h"
#include "hold/client/holders.h"

/* Each adds itself to @list, and removes and frees itself when it is over. */
struct job_claim;

void job_claim_start(struct job_claim **list, struct holder_launcher *launcher, uint64_t id,
		     const struct holders_request *request);
/* NULL once its last event has been given. */
struct job_claim *job_claim_find(struct job_claim *list, uint64_t id);

void job_claim_toggle(struct job_claim *job, bool suspend);
void job_claim_renew(struct job_claim *job);
void job_claim_drop(struct job_claim *job);
void job_claim_leave(struct job_claim *job);
void job_claim_free(struct job_claim *job);

#endif
