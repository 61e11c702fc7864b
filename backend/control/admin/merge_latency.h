/* The part of one program's snapshot that others cannot see for themselves: its latency. */
#ifndef CONTROL_ADMIN_MERGE_LATENCY_H
#define CONTROL_ADMIN_MERGE_LATENCY_H

#include "snapshot/draft.h"

/*
 * Copies the series and their sources' states, except where @draft reads the same source itself.
 * With @is_repeat, it leaves out the point that a chart already has.
 */
void merge_latency(struct snapshot *draft, const struct snapshot *other, bool is_repeat);

#endif
