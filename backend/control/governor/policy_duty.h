/*
 * The state of the policy `duty`, which is used when latencies are the only signal. Time is divided
 * into periods, and offline work runs for a slice of each. The slice grows slowly while latency is
 * well within its limit, and is halved when it is not. `activity` gives offline work the same slice
 * of the time in which the service is busy.
 */
#ifndef CONTROL_GOVERNOR_POLICY_DUTY_H
#define CONTROL_GOVERNOR_POLICY_DUTY_H

#include <stdbool.h>

#include "qos/clock.h"

/* A zeroed one has had no sample. */
struct policy_duty {
	double share; /* the part of each period in which offline work runs, from 0 to 1 */
	/* Samples are gathered for one second, and the share is adjusted when that second ends. */
	double worst_ratio; /* of a latency to its limit */
	int64_t samples;
	int64_t second_end_ns;
	int64_t release_ns; /* without a new sample by then, latency no longer counts as a signal */
	int64_t slice_end_ns, period_end_ns;
};

/* Adds @count latencies, of which the worst had that @ratio to the SLO's limit. */
void policy_duty_add_samples(struct policy_duty *duty, int64_t count, double ratio, int64_t now_ns);
/* Takes the slice away, at once. It grows again from 0. */
void policy_duty_withdraw(struct policy_duty *duty);

/*
 * Returns whether offline work may run now, and sets *@next_ns to when that may change. @toggle_ns
 * is the cost of one suspend or resume.
 */
bool policy_duty_advance(struct policy_duty *duty, int64_t toggle_ns, int64_t now_ns,
			 int64_t *next_ns);

#endif
