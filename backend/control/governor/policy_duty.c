#include "control/governor/policy_duty.h"

#include "qos/memory.h"

/* A latency above this share of its limit halves the slice. Otherwise it grows by SHARE_STEP. */
#define HALVING_RATIO 0.7
#define SHARE_STEP 0.01
/* A second with fewer samples than these is less evidence, and earns only its part of the step. */
#define SAMPLES_PER_STEP 10
/* After this long without a sample, offline work runs freely. */
#define SILENCE_NS (300 * NS_PER_S)
/* Periods and slices are long compared with a toggle, so that toggles waste little of the time. */
#define SHORTEST_PERIOD_NS (200 * NS_PER_MS)
#define PERIOD_IN_TOGGLES 100
#define SHORTEST_SLICE_IN_TOGGLES 4

/* Adjusts the share once a second. A second without samples proves nothing, and changes nothing. */
static void adjust_share(struct policy_duty *duty, int64_t now_ns)
{
	if (now_ns < duty->second_end_ns)
		return;
	double step = SHARE_STEP * (double)MIN(duty->samples, SAMPLES_PER_STEP) / SAMPLES_PER_STEP;

	duty->share =
		duty->worst_ratio > HALVING_RATIO ? duty->share / 2 : MIN(duty->share + step, 1);
	duty->samples = 0;
	duty->worst_ratio = 0;
	duty->second_end_ns += ((now_ns - duty->second_end_ns) / NS_PER_S + 1) * NS_PER_S;
}

void policy_duty_add_samples(struct policy_duty *duty, int64_t count, double ratio, int64_t now_ns)
{
	if (now_ns >= duty->release_ns)
		*duty = (struct policy_duty){ .second_end_ns = now_ns + NS_PER_S };
	adjust_share(duty, now_ns);
	duty->samples += count;
	duty->worst_ratio = MAX(duty->worst_ratio, ratio);
	duty->release_ns = now_ns + SILENCE_NS;
}

void policy_duty_withdraw(struct policy_duty *duty)
{
	duty->share = 0;
	duty->samples = 0;
	duty->slice_end_ns = 0;
}

static void begin_period(struct policy_duty *duty, int64_t toggle_ns, int64_t now_ns)
{
	int64_t period_ns = MAX(SHORTEST_PERIOD_NS, PERIOD_IN_TOGGLES * toggle_ns);
	int64_t slice_ns = (int64_t)(duty->share * (double)period_ns);
	int64_t shortest_ns = SHORTEST_SLICE_IN_TOGGLES * toggle_ns;

	if (slice_ns < shortest_ns)
		slice_ns = 0;
	else if (period_ns - slice_ns < shortest_ns)
		slice_ns = period_ns;
	duty->slice_end_ns = now_ns + slice_ns;
	duty->period_end_ns = now_ns + period_ns;
}

bool policy_duty_advance(struct policy_duty *duty, int64_t toggle_ns, int64_t now_ns,
			 int64_t *next_ns)
{
	adjust_share(duty, now_ns);
	if (now_ns >= duty->period_end_ns)
		begin_period(duty, toggle_ns, now_ns);
	bool runs = now_ns < duty->slice_end_ns;

	*next_ns = MIN(runs ? duty->slice_end_ns : duty->period_end_ns, duty->release_ns);
	return runs;
}
