/*
 * Faults that ask for a hold which must be refused or cut short, because it would crash the kernel
 * or hold an online process. Their target is not the round's job.
 */
#ifndef SOAK_REFUSAL_FAULTS_H
#define SOAK_REFUSAL_FAULTS_H

#include "round.h"

/* Returns false if the fault does not apply to this round as it is now. */
bool refusal_faults_inject(struct round *round, enum fault fault);

#endif
