/* A duty cycle that latency alone steers: up slowly, down fast. Zeroed, it has had no sample. */
#ifndef CONTROL_GOVERNOR_POLICY_DUTY_H
#define CONTROL_GOVERNOR_POLICY_DUTY_H

#include <stdbool.h>

#include "qos/clock.h"

struct policy_duty {
	double share;	    /* of each period in which offline work runs */
	double worst_ratio; /* of latency to limit, in this second */
	bool has_samples;
	int64_t second_end_ns;
	int64_t release_ns; /* after this much silence it is no signal any more */
	int64_t slice_end_ns, period_end_ns;
};

void policy_duty_add_sample(struct policy_duty *duty, double ratio, int64_t now_ns);

/* Returns whether offline work may run now, and sets when to ask again. */
bool policy_duty_advance(struct policy_duty *duty, int64_t toggle_ns, int64_t now_ns,
			 int64_t *next_ns);

#endif
