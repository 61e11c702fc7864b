/*
 * The verdict on a hold, in a snapshot: whether the services on the job's GPUs got faster while it
 * was held than they were just before. latency/verdict/ works it out. The governor's holds last
 * only milliseconds, and get none.
 */
#ifndef QOS_VERDICT_H
#define QOS_VERDICT_H

#include "qos/latency.h"

/* A hold's outcome is the highest of those of its services. */
enum verdict_outcome {
	VERDICT_NO_SERVICE, /* no service on the job's GPUs reports its latency */
	VERDICT_NO_DIFFERENCE,
	VERDICT_TOO_FEW, /* requests, before the hold or during it */
	VERDICT_UNCLEAR, /* latency varies so much that it may have helped, or not */
	VERDICT_SLOWER,	 /* latency rose, which something else must have caused */
	VERDICT_HELPED,
};
extern const struct enum_names verdict_outcome_names;

/* How one service fared, by the latency series that mattered most to it when the hold began. */
struct service_verdict {
	const char *service; /* NULL for a source that counts for no service */
	const char *source;
	enum metric metric;
	enum verdict_outcome outcome;
	struct latency_stats before, during;
	int64_t before_ms, during_ms; /* the time that each of them covers */
};

struct verdict {
	int pid; /* the job's first rank */
	const char *job;
	int64_t time_ms; /* when the hold began */
	bool ended;
	enum verdict_outcome outcome;
	const char *text; /* "holding 41207 helped: p99 fell from 137 to 55 ms" */
	struct service_verdict *services;
	size_t service_count;
};

/* Returns whether two verdicts, perhaps of two programs, are on the same hold. */
static inline bool verdict_is_on_same_hold(const struct verdict *one, const struct verdict *other)
{
	const int64_t slack_ms = 500;

	return one->pid == other->pid && one->time_ms < other->time_ms + slack_ms &&
	       other->time_ms < one->time_ms + slack_ms;
}

#endif
