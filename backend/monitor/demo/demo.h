/* A simulated node, in place of the kernel and the holders. It touches no file. */
#ifndef MONITOR_DEMO_DEMO_H
#define MONITOR_DEMO_DEMO_H

#include "base/arena.h"
#include "base/loop.h"
#include "hold/client/holders.h"
#include "snapshot/source.h"

struct governor;
struct latency;

struct demo *demo_new(struct loop *loop, const struct settings *settings);
/* After its source is closed and its holders are destroyed. */
void demo_free(struct demo *demo);

/*
 * Adds to the operator's settings what the simulated node comes with: its roles, an SLO, and
 * governor options that suit it. The new lists are allocated from @arena.
 */
void demo_extend_settings(struct settings *settings, struct arena *arena);

/* Fills in what the KFD, device, identity and RDMA sources would. */
struct source *demo_source_open(struct demo *demo);
struct holders *demo_holders_create(struct demo *demo);

/*
 * Starts the online service, which is slower the more offline work runs beside it. It reports to
 * the governor as a client of the gate would, unless --gate-socket leaves that to real clients.
 */
void demo_service_start(struct demo *demo, struct governor *governor, struct latency *latency);
/* Before either of those is closed. Safe if it never started. */
void demo_service_stop(struct demo *demo);

#endif
