#ifndef SOAK_FAULTS_H
#define SOAK_FAULTS_H

#include "round.h"

/* False if its victim is not there. */
bool faults_inject(struct round *round, const struct step *step);
/* Ends those that would keep a job off the GPU with no holder too. */
void faults_lift(struct round *round);

#endif
