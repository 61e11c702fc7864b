/*
 * Remembers when offline work last shared the GPU with the service's work. It goes by what the
 * holders reported and not by what the policy decided, so that the governor clears offline work of
 * a missed SLO only if the jobs really were off the GPU.
 */
#ifndef CONTROL_GOVERNOR_POLICY_EXPOSURE_H
#define CONTROL_GOVERNOR_POLICY_EXPOSURE_H

#include <stdbool.h>

#include "qos/clock.h"

/* A zeroed one takes the jobs to be on the GPU. */
struct policy_exposure {
	bool jobs_are_off;
	bool is_shared;	   /* the service may have work, and a job is on the GPU */
	int64_t since_ns;  /* when that last began */
	int64_t latest_ns; /* the end of the last such span that was longer than a suspend takes */
};

/* Call this whenever `jobs_are_off` or @may_have_work changes. A suspend takes @suspend_ns. */
static inline void policy_exposure_update(struct policy_exposure *exposure, bool may_have_work,
					  int64_t suspend_ns, int64_t now_ns)
{
	if (!exposure->is_shared)
		exposure->since_ns = now_ns;
	else if (now_ns - exposure->since_ns > suspend_ns)
		exposure->latest_ns = now_ns;
	exposure->is_shared = may_have_work && !exposure->jobs_are_off;
}

#endif
