/*
 * The state of the policy `activity`: whether the service's own compute queues have work, and how
 * long a pause in that work must last before offline jobs are resumed. policy_reason.c decides
 * from it.
 *
 * An engine leaves its GPU idle for a few milliseconds between two steps, while it samples tokens
 * and plans the next batch. A resume in such a pause gains nothing and costs two toggles. So the
 * wait is learnt: of a few candidates, it is the one that would have lost least in recent pauses.
 */
#ifndef CONTROL_GOVERNOR_POLICY_ACTIVITY_H
#define CONTROL_GOVERNOR_POLICY_ACTIVITY_H

#include "control/activity/queue_work.h"

#define ACTIVITY_WAITS 6

/* A zeroed one knows nothing of the queues. */
struct policy_activity {
	enum queues_state state;
	int64_t changed_ns; /* when `state` last changed */
	/* When work last followed a pause that was too long to lie between two steps. */
	int64_t work_began_ns;
	int64_t losses_ns[ACTIVITY_WAITS]; /* the smoothed loss of each candidate, for one pause */
};

/* Records the queues' new @state. @toggle_ns is the cost of one suspend or resume. */
void policy_activity_step(struct policy_activity *activity, enum queues_state state,
			  int64_t toggle_ns, int64_t now_ns);

/* Returns the time from which the present pause counts as idleness. The queues must be idle. */
int64_t policy_activity_idle_from_ns(const struct policy_activity *activity);

#endif
