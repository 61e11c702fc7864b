/*
 * The processes for which an operator has run `governor off PID`. A job is left alone while any of
 * its ranks is among them. They are kept apart from the list of jobs so that they can be saved, and
 * restored before their jobs are seen. All of this belongs to the control thread.
 */
#ifndef CONTROL_GOVERNOR_EXCLUSIONS_H
#define CONTROL_GOVERNOR_EXCLUSIONS_H

#include "hold/protocol/types.h"
#include "qos/snapshot.h"

struct exclusion {
	struct process_id id;
	char who[HOLD_WHO_SIZE]; /* the operator */
};

/* A zeroed one is empty. */
struct exclusions {
	struct exclusion *items;
	size_t count;
	uint64_t version; /* grows with each change */
};

/* Adds the process, unless it is there or its start time is unknown. */
void exclusions_add(struct exclusions *list, struct process_id id, const char *who);
void exclusions_add_all(struct exclusions *list, const struct exclusions *more);
void exclusions_remove(struct exclusions *list, struct process_id id);
/* Empties the list and frees its memory. */
void exclusions_clear(struct exclusions *list);

/* These three take the job of @member to be the processes that @snapshot has of it. */
void exclusions_add_job(struct exclusions *list, const struct snapshot *snapshot,
			const struct process *member, const char *who);
void exclusions_remove_job(struct exclusions *list, const struct snapshot *snapshot,
			   const struct process *member);
/* Returns the entry of one of its ranks, which lasts until the list changes, or NULL. */
const struct exclusion *exclusions_find_job(const struct exclusions *list,
					    const struct snapshot *snapshot,
					    const struct process *member);

#endif
