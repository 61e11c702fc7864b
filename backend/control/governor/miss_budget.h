/*
 * Counts how many of the recent requests missed the SLO. While more have missed it than the SLO
 * allows, the policy stops pacing and suspends offline work for the whole of every request. If they
 * go on missing it even then, the operator gets an alarm, which says whether offline work can
 * have been the cause.
 */
#ifndef CONTROL_GOVERNOR_MISS_BUDGET_H
#define CONTROL_GOVERNOR_MISS_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

/* This many of the latest requests count as recent. */
#define MISS_BUDGET_REQUESTS 1000

struct miss_count {
	int64_t requests, misses;
};

/* A zeroed one has seen no requests. */
struct miss_budget {
	bool missed[MISS_BUDGET_REQUESTS]; /* a ring, with an entry for each recent request */
	unsigned next;			   /* the entry that the next request replaces */
	struct miss_count recent;	   /* the totals of the ring */
	bool is_half_spent; /* offline work then gets no slice of the service's busy time */
	bool is_exceeded;
	/* These count the requests since offline work was kept away from all of them. */
	struct miss_count protected_count;
	int64_t alone_misses; /* those of the misses during which the jobs really were off the GPU
			       */
	int64_t protected_since_ns;
	bool is_unreachable; /* too many of those requests missed the SLO too */
	bool misses_alone;   /* `alone_misses` by themselves were too many */
};

/* How far offline work was kept away from some requests. */
enum protection {
	PROTECTION_PARTIAL,
	PROTECTION_DECIDED,   /* the policy wanted the jobs suspended for all of each request */
	PROTECTION_CONFIRMED, /* and they were, so a miss is not of their making */
};

/* Adds the requests in @counted. @allowed is the share of requests that may miss, from 0 to 1. */
void miss_budget_add(struct miss_budget *budget, struct miss_count counted, double allowed,
		     enum protection protection, int64_t now_ns);

#endif
