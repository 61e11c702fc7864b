#include "latency/verdict/timeline.h"

#include <math.h>
#include <stdlib.h>

#include "qos/clock.h"
#include "qos/memory.h"

/* This is a little under a second, so that a refresh of one second that comes early ends a tick. */
#define TICK_NS (900 * NS_PER_MS)
#define LONGEST_SETTLING_MS 30000.0
/*
 * "Just before" is this long, since the trouble may have begun only then. It reaches further back
 * for a service that has fewer requests or ticks than these.
 */
#define RECENT_NS (30 * NS_PER_S)
#define WANTED_REQUESTS 60
#define WANTED_TICKS 10
#define OLDEST_NS (300 * NS_PER_S)

static void restart_open_tick(struct timeline *timeline, const struct timeline_sample *sample)
{
	timeline->open = (struct tick){ .start_ns = sample->now_ns,
					.end_ns = sample->now_ns,
					.held_jobs = sample->held_jobs };
}

const struct tick *timeline_add(struct timeline *timeline, const struct timeline_sample *sample)
{
	struct tick *open = &timeline->open;
	bool has_changed = sample->held_jobs != open->held_jobs;

	if (has_changed)
		timeline->settled_ns =
			sample->now_ns +
			(int64_t)(fmin(sample->longest_ms, LONGEST_SETTLING_MS) * NS_PER_MS);
	if (has_changed || !open->end_ns || open->end_ns < timeline->settled_ns) {
		histogram_clear(&open->histogram);
		restart_open_tick(timeline, sample);
		return NULL;
	}
	if (sample->recent)
		histogram_merge(&open->histogram, sample->recent);
	open->end_ns = sample->now_ns;
	if (open->end_ns - open->start_ns < TICK_NS)
		return NULL;
	struct tick *stored = &timeline->ticks[timeline->ticks_added++ % TIMELINE_TICKS];

	histogram_clear(&stored->histogram);
	*stored = *open;
	restart_open_tick(timeline, sample);
	return stored;
}

static const struct tick *get_tick(const struct timeline *timeline, size_t age)
{
	return &timeline->ticks[(timeline->ticks_added - 1 - age) % TIMELINE_TICKS];
}

struct stretch timeline_get_recent(const struct timeline *timeline)
{
	const struct tick *now = &timeline->open, *chosen[TIMELINE_TICKS];
	struct stretch stretch = { 0 };
	int64_t requests = 0;
	size_t count = 0;

	for (size_t age = 0; age < MIN(timeline->ticks_added, TIMELINE_TICKS); age++) {
		const struct tick *tick = get_tick(timeline, age);
		bool has_enough = requests >= WANTED_REQUESTS && count >= WANTED_TICKS;

		if (now->end_ns - tick->end_ns >= (has_enough ? RECENT_NS : OLDEST_NS))
			break;
		if (tick->held_jobs != now->held_jobs)
			continue;
		chosen[count++] = tick;
		requests += tick->histogram.count;
	}
	while (count)
		stretch_add(&stretch, chosen[--count]);
	return stretch;
}

void timeline_release(struct timeline *timeline)
{
	for_each(tick, timeline->ticks, TIMELINE_TICKS)
		histogram_clear(&tick->histogram);
	histogram_clear(&timeline->open.histogram);
	free(timeline->source);
}

void stretch_add(struct stretch *stretch, const struct tick *tick)
{
	*ARRAY_PUSH(stretch->sums.ticks, stretch->sums.count) =
		(struct tick_sum){ tick->histogram.count, tick->histogram.sum_ms };
	histogram_merge(&stretch->histogram, &tick->histogram);
	stretch->duration_ns += tick->end_ns - tick->start_ns;
}

void stretch_release(struct stretch *stretch)
{
	free(stretch->sums.ticks);
	histogram_clear(&stretch->histogram);
}
