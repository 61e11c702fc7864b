/*
 * The source that gives each hold a verdict (qos/verdict.h). It keeps a timeline of each latency
 * series, and watches for holds that begin and end. It runs on the sampler, after the sources of
 * the holds, the latencies and the services.
 */
#ifndef LATENCY_VERDICT_VERDICT_SOURCE_H
#define LATENCY_VERDICT_VERDICT_SOURCE_H

#include "latency/store/store.h"
#include "snapshot/source.h"

/* @store must outlive the source. */
struct source *verdict_source_open(struct store *store);

#endif
