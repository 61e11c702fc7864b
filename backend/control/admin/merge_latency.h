/*
 * Copies the latencies and the verdicts on holds of one snapshot into another. The program that
 * runs the governor measures latencies that other programs cannot see, such as the gate's. The
 * admin server uses this to put them into its reply, and the follower to add them to its own
 * snapshot.
 */
#ifndef CONTROL_ADMIN_MERGE_LATENCY_H
#define CONTROL_ADMIN_MERGE_LATENCY_H

#include "snapshot/draft.h"

/*
 * Copies the series of @other and the states of their sources, except where @draft reads the same
 * source itself. @is_repeat says that @other was merged before, so its newest samples are left out,
 * which a chart would otherwise show twice.
 */
void merge_latency(struct snapshot *draft, const struct snapshot *other, bool is_repeat);

/*
 * Replaces the services of @draft by those of @other, since only the governor's program knows the
 * gate's clients. Call it after merge_latency().
 */
void merge_services(struct snapshot *draft, const struct snapshot *other);

#endif
