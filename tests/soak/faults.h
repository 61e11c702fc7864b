/* Injects the faults of a round's plan into the holder, the claimant, the job or the GPU. */
#ifndef SOAK_FAULTS_H
#define SOAK_FAULTS_H

#include "round.h"

/* Injects one fault. Returns false if the process that it is aimed at is not there. */
bool faults_inject(struct round *round, const struct step *step);
/* Undoes evictions, which would keep a job off the GPU even with no holder. */
void faults_undo(struct round *round);

#endif
