/* A read that a source repeats on a worker, and whose last result it shows meanwhile. */
#ifndef SNAPSHOT_READING_H
#define SNAPSHOT_READING_H

#include "base/worker.h"
#include "snapshot/source.h"

/* Events bring extra rounds, which are not worth asking firmware again. */
#define READING_SHORTEST_NS (200 * NS_PER_MS)

/* Set the first three members, and zero the rest. */
struct reading {
	struct worker *worker;
	/* Takes the result out of the worker's state. has_result is still false the first time. */
	void (*adopt)(struct source *source);
	struct source *source;
	bool is_running, has_result;
	int64_t began_ns;  /* of the last run */
	int64_t result_ns; /* when the run that gave the result began */
};

/*
 * Adopts a run that has ended. Returns whether the worker is idle, and so its state the caller's,
 * and @interval_ns has passed since the last run began.
 */
bool reading_is_due(struct reading *reading, const struct sample_request *round,
		    int64_t interval_ns);

/* Begins a run, and adopts it if it ends within the round's patience. */
void reading_begin(struct reading *reading, const struct sample_request *round);

/* Whether there is no result yet, or a run has lasted @usual_ns and seconds more. */
bool reading_is_late(const struct reading *reading, const struct sample_request *round,
		     int64_t usual_ns);

struct opt_int reading_age_ms(const struct reading *reading, const struct sample_request *round);

#endif
