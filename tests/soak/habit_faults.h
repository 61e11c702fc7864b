/*
 * Injects the faults that real programs and their operators bring, and waits for the outcome of
 * each. As the first step of a steady round, a fault must also keep or end the hold, as promised.
 */
#ifndef SOAK_HABIT_FAULTS_H
#define SOAK_HABIT_FAULTS_H

#include "round.h"

/* Returns false if the fault could not be injected. The rank must not have been told to end. */
bool habit_faults_inject(struct round *round, struct rank *rank, const struct step *step);

/*
 * Waits until the job has counted every signal so far. These jobs take signals on several threads,
 * so an exit, an exec or a crash would drop those that another thread has yet to count.
 */
void habit_faults_await_counted(struct round *round, struct rank *rank);

#endif
