/*
 * A draft is a snapshot that is still being built: the sampler makes an empty one, each source adds
 * its part, and it is then published and never changed again. Whatever goes into a draft must be
 * allocated from draft->arena.
 */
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

/* Returns an empty draft with one reference, which snapshot_release() drops. */
struct snapshot *draft_new(void);

/* Sets or replaces a source's status. @reason is copied, and may be NULL. */
void draft_set_source(struct snapshot *draft, const char *name, enum source_state state,
		      struct opt_int age_ms, const char *reason);

/* Sets the process's demand and share from its loads, or to 0 if it surely has no compute queue. */
void draft_sum_up_loads(struct process *process);

/* These put processes and QPs in the order that snapshot_process() and rdma_qps_of() rely on. */
void draft_sort_processes(struct snapshot *draft);
void draft_sort_qps(struct rdma *rdma);

#endif
