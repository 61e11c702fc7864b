/*
 * One claim on a whole job. Each of the job's processes (its ranks) has its own holder, and this
 * takes all of them through each step together: claim, attach, suspend. If any rank fails, every
 * rank is let go, since a job with some ranks held would only spin. It belongs to the control
 * thread. holders.h says what each operation means.
 */
#ifndef HOLD_CLIENT_JOB_CLAIM_H
#define HOLD_CLIENT_JOB_CLAIM_H

#include "hold/client/holder_launcher.h"
#include "hold/client/holders.h"

LIST_HEAD(job_claim_list, job_claim);

/* Adds a claim to @list and begins to place it. It leaves the list and frees itself at its end. */
void job_claim_start(struct job_claim_list *list, struct holder_launcher *launcher, uint64_t id,
		     const struct holders_request *request);
/* Returns NULL once the claim's last event has been reported. */
struct job_claim *job_claim_find(struct job_claim_list *list, uint64_t id);

void job_claim_toggle(struct job_claim *job, bool suspend);
void job_claim_renew(struct job_claim *job);
void job_claim_drop(struct job_claim *job);
void job_claim_leave(struct job_claim *job);
/* Hangs up on the holders, without an event. */
void job_claim_free(struct job_claim *job);

#endif
