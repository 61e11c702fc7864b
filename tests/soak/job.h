/* Starts the ranks of a round's job, and reads what they have printed. */
#ifndef SOAK_JOB_H
#define SOAK_JOB_H

#include "../jobs/habits.h"
#include "round.h"

void job_start_rank(struct round *round, struct rank *rank);
/* Returns how often the rank has printed one of the marks in habits.h. */
unsigned job_count_marks(const struct rank *rank, char mark);

#endif
