/* The online service's latency, from the sources of --latency and from whoever observes it. */
#ifndef LATENCY_LATENCY_H
#define LATENCY_LATENCY_H

#include "latency/store/hold_history.h"
#include "latency/store/listener.h"
#include "snapshot/source.h"

/* @spans must outlive it. */
struct latency *latency_open(const struct source_context *context,
			     struct hold_history *hold_history, struct error *error);

void latency_set_listener(struct latency *latency, const struct latency_listener *listener);

/* From any thread: one more --latency SOURCE. The outcome is an event. */
void latency_add_input(struct latency *latency, const char *text);

/* It must run after the source that records the spans. Closing it closes @latency. */
struct source *latency_source(struct latency *latency);

/* From any thread, until the close: something that took @ms ended at @end_ns. */
void latency_observe(struct latency *latency, const char *source, enum metric metric,
		     int64_t end_ns, double ms);
void latency_observe_in_flight(struct latency *latency, const char *source, int64_t count);

#endif
