/*
 * The snapshot source for the online service's latency, through which the monitor and the gate use
 * this folder. It owns one input for each --latency SOURCE (logs/ for files and pipes, scrape/ for
 * URLs), and the store (store/) in which their samples become percentiles.
 */
#ifndef LATENCY_LATENCY_H
#define LATENCY_LATENCY_H

#include "latency/store/hold_history.h"
#include "latency/store/listener.h"
#include "snapshot/source.h"

/* Opens the inputs that the settings name. @context and @hold_history must outlive the result. */
struct latency *latency_open(const struct source_context *context,
			     struct hold_history *hold_history, struct error *error);

/* Returns whether the SLOs and the inputs of @settings could be opened. It opens none. */
bool latency_check_settings(const struct settings *settings, struct error *error);

/* Is told of a source that has no input any more. */
typedef void latency_removed_fn(void *context, const char *source);
/*
 * Goes by the SLOs and the inputs of @settings, which have passed that check and must last until
 * they are replaced. An input that stays keeps its samples, unless they are now to be read in
 * another way. Only the sampler may call this, between two passes.
 */
void latency_reconfigure(struct latency *latency, const struct settings *settings,
			 latency_removed_fn *removed, void *context);

/*
 * Copies @listener, or removes the listener if that is NULL. Once this returns, the previous one
 * is not called again. Call it only while no sampling pass is running.
 */
void latency_set_listener(struct latency *latency, const struct latency_listener *listener);

/*
 * Has the next sampling pass open one more --latency SOURCE, and raise an event that says whether
 * that worked. Any thread may call it.
 */
void latency_add_input(struct latency *latency, const char *text);

/*
 * Returns the source, which must run after the one that brings the hold history up to date.
 * Closing it closes @latency.
 */
struct source *latency_source(struct latency *latency);
/* Opens the source of verdicts on holds. It must run after the services are known. */
struct source *latency_open_verdicts(struct latency *latency);

/*
 * Adds a latency that our own code measured, as the gate does: something that took @ms ended at
 * @end_ns. Any thread may call it until the close, and it never waits for a sampling pass.
 */
void latency_observe(struct latency *latency, const char *source, enum metric metric,
		     int64_t end_ns, double ms);
/* Sets how many requests @source is working on. It never waits for a sampling pass either. */
void latency_observe_in_flight(struct latency *latency, const char *source, int64_t count);

#endif
