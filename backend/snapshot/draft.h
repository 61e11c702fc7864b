/* Building a snapshot. Whatever goes into it is allocated from its arena. */
#ifndef SNAPSHOT_DRAFT_H
#define SNAPSHOT_DRAFT_H

#include "base/arena.h"
#include "qos/clock.h"
#include "qos/snapshot.h"

/*
 * Events cause extra snapshots, which can come milliseconds apart. A source that asks firmware does
 * not ask again sooner than this.
 */
#define SOURCE_MIN_INTERVAL_NS (200 * NS_PER_MS)

/* An empty one, with one reference. */
struct snapshot *draft_new(void);

/* Sets or replaces a source's status. @reason is copied, and may be NULL. */
void draft_set_source(struct snapshot *draft, const char *name, enum source_state state,
		      struct opt_int age_ms, const char *reason);

/* Puts processes and QPs in the order that snapshot_process() and rdma_qps_of() rely on. */
void draft_sort_processes(struct snapshot *draft);
void draft_sort_qps(struct rdma *rdma);

#endif
