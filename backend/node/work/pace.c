#include "node/work/pace.h"

#include <stdlib.h>

#include "qos/memory.h"

/*
 * 625 samples in ten seconds put a demand of 25% within 5 points, 99 times in 100, even if the job
 * changes faster than we sample. A steady GPU needs only enough to notice that it no longer is.
 */
static const struct {
	int64_t period_ns, most_reads_per_s;
} paces[PACE_COUNT] = {
	[PACE_STEADY] = { 250 * NS_PER_MS, 1000 },
	[PACE_VARYING] = { 16 * NS_PER_MS, 4000 },
	[PACE_WATCHED] = { 8 * NS_PER_MS, 20000 },
};

enum pace pace_needed(const struct work_process *process, const struct gpu_use *use, int64_t now_ns)
{
	if (process->is_watched)
		return PACE_WATCHED;
	return now_ns < use->varies_until_ns ? PACE_VARYING : PACE_STEADY;
}

void pace_schedule(struct pace_timer *timer, enum pace pace, size_t reads, int64_t now_ns,
		   unsigned short random[3])
{
	int64_t period_ns = MAX(paces[pace].period_ns,
				(int64_t)reads * NS_PER_S / paces[pace].most_reads_per_s);
	/* Periods that were missed are not made up for, since those samples would bunch. */
	int64_t start_ns =
		timer->period_end_ns + period_ns / 2 < now_ns ? now_ns : timer->period_end_ns;

	timer->due_ns = start_ns + (int64_t)(erand48(random) * (double)period_ns);
	timer->period_end_ns = start_ns + period_ns;
	timer->seconds = (float)period_ns / (float)NS_PER_S;
}
