/* The requests in flight: their leases, their latencies, and word of them to the governor. */
#ifndef CONTROL_GATE_REQUESTS_H
#define CONTROL_GATE_REQUESTS_H

#include <stdatomic.h>
#include <sys/queue.h>

#include "base/loop.h"
#include "control/gate/gate_line.h"

#define REQUESTS_LEASE_NS (60 * NS_PER_S)

struct governor;
struct latency;

/* Whoever reports requests, under IDs of its own. */
struct request_owner {
	LIST_HEAD(, gate_request) requests;
};

/* Any thread may read these. */
struct request_counts {
	atomic_size_t in_flight;
	atomic_size_t lapsed; /* for want of a line */
};

enum step_outcome {
	STEP_ACCEPTED,
	STEP_UNKNOWN_ID,
	STEP_OVER_LIMIT
};

/* All on the loop's thread. @source names the latencies, and is kept. @governor may be NULL. */
struct requests *requests_new(struct loop *loop, struct governor *governor, struct latency *latency,
			      const char *source);
/* After every reporter has left. */
void requests_free(struct requests *requests);
const struct request_counts *requests_counts(const struct requests *requests);

void requests_add_owner(struct requests *requests, struct request_owner *owner);
/* Its requests end with it, and leave no latency. */
void requests_remove_owner(struct requests *requests, struct request_owner *owner);

/* The step happened at @at_ns. Beginning a request that is in flight only renews its lease. */
enum step_outcome requests_step(struct requests *requests, struct request_owner *owner,
				const struct gate_line *line, int64_t at_ns);

#endif
