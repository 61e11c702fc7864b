/*
 * The table of the requests in flight at the gate. It passes each step of a request to the
 * governor, and records the request's latencies. A request has a lease, so that one whose end is
 * never reported cannot keep jobs suspended. The demo's service uses this too. It all runs on the
 * control thread.
 */
#ifndef CONTROL_GATE_REQUESTS_H
#define CONTROL_GATE_REQUESTS_H

#include <stdatomic.h>
#include <sys/queue.h>
#include <sys/types.h>

#include "base/loop.h"
#include "control/gate/gate_line.h"

/* A request lapses when no line has mentioned it for this long. */
#define REQUESTS_LEASE_NS (60 * NS_PER_S)

struct governor;
struct latency;

/* A connection, or whatever else reports requests. Each owner has its own set of IDs. */
struct request_owner {
	LIST_HEAD(, gate_request) requests;
	struct governor_client *client; /* NULL without a governor */
};

/* The counters of the gate's status. Any thread may read them. */
struct request_counts {
	atomic_size_t in_flight;
	atomic_size_t lapsed; /* the requests whose lease ran out */
};

enum step_outcome {
	STEP_ACCEPTED,
	STEP_UNKNOWN_ID,
	STEP_OVER_LIMIT
};

/* @source names the latency series, and must outlive the result. @governor may be NULL. */
struct requests *requests_new(struct loop *loop, struct governor *governor, struct latency *latency,
			      const char *source);
/* Every owner must have been removed. */
void requests_free(struct requests *requests);
const struct request_counts *requests_counts(const struct requests *requests);

/* Sets up @owner, whose requests are those of process @pid. The governor finds its service. */
void requests_add_owner(struct requests *requests, struct request_owner *owner, pid_t pid);
/* Ends the requests of @owner, without recording a latency for them. */
void requests_remove_owner(struct requests *requests, struct request_owner *owner);

/* Handles @line, which happened at @at_ns. A repeated "begin" only renews the lease. */
enum step_outcome requests_step(struct requests *requests, struct request_owner *owner,
				const struct gate_line *line, int64_t at_ns);

#endif
