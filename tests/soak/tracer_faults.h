/* The faults in which another tracer or a GPU debugger attaches to the job. */
#ifndef SOAK_TRACER_FAULTS_H
#define SOAK_TRACER_FAULTS_H

#include "round.h"

/* Returns false if the tracer could not attach, or the step found no holder for its kills. */
bool tracer_faults_inject(struct round *round, struct rank *rank, const struct step *step);

#endif
