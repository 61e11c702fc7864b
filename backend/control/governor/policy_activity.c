#include "control/governor/policy_activity.h"

#include "qos/memory.h"

/* A resume and the next suspend each stall both the service and the job. */
#define RESUME_COST_IN_TOGGLES 4
/* Each pause moves a candidate's loss by this fraction of the difference. */
#define LOSS_SMOOTHING 32
#define LONGEST_STEP_PAUSE_NS (20 * NS_PER_MS)

static const int64_t waits_ns[ACTIVITY_WAITS] = {
	0, NS_PER_MS, 2 * NS_PER_MS, 4 * NS_PER_MS, 8 * NS_PER_MS, 16 * NS_PER_MS,
};

/* Waiting loses the time waited, and a resume after it loses its toggles too. */
static void learn_from_pause(struct policy_activity *activity, int64_t pause_ns, int64_t toggle_ns)
{
	for (size_t i = 0; i < ACTIVITY_WAITS; i++) {
		int64_t loss_ns = pause_ns <= waits_ns[i]
					  ? pause_ns
					  : waits_ns[i] + RESUME_COST_IN_TOGGLES * toggle_ns;

		activity->losses_ns[i] += (loss_ns - activity->losses_ns[i]) / LOSS_SMOOTHING;
	}
}

void policy_activity_step(struct policy_activity *activity, enum queues_state state,
			  int64_t toggle_ns, int64_t now_ns)
{
	if (state == activity->state)
		return;
	int64_t pause_ns =
		activity->state == QUEUES_IDLE ? now_ns - activity->changed_ns : TIME_NEVER;

	if (state == QUEUES_BUSY && pause_ns != TIME_NEVER)
		learn_from_pause(activity, pause_ns, toggle_ns);
	if (state == QUEUES_BUSY && pause_ns > LONGEST_STEP_PAUSE_NS)
		activity->work_began_ns = now_ns;
	activity->state = state;
	activity->changed_ns = now_ns;
}

int64_t policy_activity_idle_from_ns(const struct policy_activity *activity)
{
	size_t best = 0;

	for (size_t i = 1; i < ACTIVITY_WAITS; i++)
		if (activity->losses_ns[i] < activity->losses_ns[best])
			best = i;
	return activity->changed_ns + waits_ns[best];
}
