/*
 * The simulated node behind --demo: eight GPUs, a few jobs, RDMA ports and two online services. It
 * replaces only the kernel's data sources and the holder processes, so the roles, the governor and
 * the console run their real code on it. It touches no file. monitor/wiring.c is its only user.
 */
#ifndef MONITOR_DEMO_DEMO_H
#define MONITOR_DEMO_DEMO_H

#include "base/arena.h"
#include "base/loop.h"
#include "hold/client/holders.h"
#include "snapshot/source.h"

struct governor;
struct latency;
struct services;

/* @loop is the control thread's. It and @settings must outlive the demo. */
struct demo *demo_new(struct loop *loop, const struct settings *settings);
/* Call this after closing its source and destroying its holders. */
void demo_free(struct demo *demo);

/*
 * Adds to the operator's settings what the simulated node comes with: its roles, an SLO, and
 * governor options that suit it. The new lists are allocated from @arena.
 */
void demo_extend_settings(struct settings *settings, struct arena *arena);

/* Returns a source that fills in what the KFD, sensor, process and RDMA sources would. */
struct source *demo_source_open(struct demo *demo);
/* Returns a hold client that suspends the simulated processes. */
struct holders *demo_holders_create(struct demo *demo);

/*
 * Starts the online services, which are slower the more offline work runs beside them. Each reports
 * to the governor as a client of the gate would, unless --gate-socket leaves that to real clients.
 */
void demo_service_start(struct demo *demo, struct governor *governor, struct latency *latency,
			struct services *services);
/* Call this before closing the governor or the latency store. No service need have started. */
void demo_service_stop(struct demo *demo);

#endif
