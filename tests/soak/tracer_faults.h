/* The faults in which another tracer or a GPU debugger attaches to the job. */
#ifndef SOAK_TRACER_FAULTS_H
#define SOAK_TRACER_FAULTS_H

#include "round.h"

/* Returns false if the tracer could not attach, or an earlier one is still there. */
bool tracer_faults_inject(struct round *round, struct rank *rank, const struct step *step);

#endif
