#include "latency/store/series.h"

#include <stdlib.h>

#include "qos/clock.h"
#include "qos/memory.h"

/* A window slides in this many steps, so a sample stays for up to one step too long. */
#define SLICES 60
/* Once this many samples wait, they are classified early, to bound the memory. */
#define MAX_UNCLASSIFIED 131072

struct series_slice {
	int64_t number; /* the time of its samples, divided by slice_ns */
	struct histogram histogram;
};

/* A ring of slices, each of which is reused once its time has left the window. */
struct series_window {
	int64_t newest_ns;
	struct series_slice slices[SLICES + 1];
};

struct unclassified_sample {
	int64_t start_ns, end_ns;
	double ms;
};

struct series {
	struct hold_history *hold_history;
	struct gpu_set gpus; /* of its service */
	int64_t slice_ns;
	struct series_window all, running, held;
	struct histogram recent;   /* the samples since the last report */
	struct histogram reported; /* what that report had as `recent` */
	/*
	 * These samples are not yet in `running` or `held`. They wait for the next report, because
	 * another program's hold is noticed only then.
	 */
	struct unclassified_sample *unclassified;
	size_t unclassified_count;
};

struct series *series_new(struct hold_history *hold_history, int64_t window_ns)
{
	struct series *series = memory_alloc(1, sizeof(*series));

	series->hold_history = hold_history;
	series->slice_ns = MAX(window_ns / SLICES, 1);
	return series;
}

void series_free(struct series *series)
{
	for (size_t i = 0; i <= SLICES; i++) {
		histogram_clear(&series->all.slices[i].histogram);
		histogram_clear(&series->running.slices[i].histogram);
		histogram_clear(&series->held.slices[i].histogram);
	}
	histogram_clear(&series->recent);
	histogram_clear(&series->reported);
	free(series->unclassified);
	free(series);
}

void series_set_gpus(struct series *series, struct gpu_set gpus)
{
	series->gpus = gpus;
}

/* Returns NULL if @window is NULL, or if @time_ns has left it. */
static struct histogram *get_slice_histogram(const struct series *series,
					     struct series_window *window, int64_t time_ns)
{
	if (!window)
		return NULL;
	int64_t number = MAX(time_ns, 0) / series->slice_ns;
	struct series_slice *slice = &window->slices[number % (SLICES + 1)];

	if (number < slice->number)
		return NULL;
	if (number > slice->number)
		histogram_clear(&slice->histogram);
	slice->number = number;
	window->newest_ns = MAX(window->newest_ns, time_ns);
	return &slice->histogram;
}

/* Returns NULL for OFFLINE_UNKNOWN: such samples count as neither running nor held. */
static struct series_window *get_window(struct series *series, enum offline_state state)
{
	if (state == OFFLINE_UNKNOWN)
		return NULL;
	return state == OFFLINE_HELD ? &series->held : &series->running;
}

static void add_to_window(struct series *series, struct series_window *window, int64_t time_ns,
			  double ms)
{
	struct histogram *histogram = get_slice_histogram(series, window, time_ns);

	if (histogram)
		histogram_add(histogram, ms);
}

/* Adds each unclassified sample that ended by @until_ns to `running`, to `held` or to neither. */
static void classify_samples(struct series *series, int64_t until_ns)
{
	size_t kept = 0;

	for_each(sample, series->unclassified, series->unclassified_count) {
		if (sample->end_ns > until_ns) {
			series->unclassified[kept++] = *sample;
			continue;
		}
		enum offline_state state = hold_history_state_on_gpus(
			series->hold_history, &series->gpus, sample->start_ns, sample->end_ns);

		add_to_window(series, get_window(series, state), sample->end_ns, sample->ms);
	}
	series->unclassified_count = kept;
}

void series_add(struct series *series, struct sample_period period, double ms)
{
	add_to_window(series, &series->all, period.end_ns, ms);
	if (!period.known)
		return;
	histogram_add(&series->recent, ms);
	if (series->unclassified_count == MAX_UNCLASSIFIED)
		classify_samples(series, TIME_NEVER);
	*ARRAY_PUSH(series->unclassified, series->unclassified_count) =
		(struct unclassified_sample){ period.start_ns, period.end_ns, ms };
}

static void merge_into_window(struct series *series, struct series_window *window, int64_t time_ns,
			      const struct histogram *other)
{
	struct histogram *histogram =
		other->count ? get_slice_histogram(series, window, time_ns) : NULL;

	if (histogram)
		histogram_merge(histogram, other);
}

void series_add_classified(struct series *series, enum offline_state state, int64_t end_ns,
			   const struct histogram *histogram)
{
	merge_into_window(series, &series->all, end_ns, histogram);
	histogram_merge(&series->recent, histogram);
	merge_into_window(series, get_window(series, state), end_ns, histogram);
}

void series_add_histogram(struct series *series, struct sample_period period,
			  const struct histogram *histogram)
{
	if (!period.known) {
		merge_into_window(series, &series->all, period.end_ns, histogram);
		return;
	}
	enum offline_state state = hold_history_state_on_gpus(series->hold_history, &series->gpus,
							      period.start_ns, period.end_ns);

	series_add_classified(series, state, period.end_ns, histogram);
}

static struct histogram merge_slices(const struct series *series,
				     const struct series_window *window, int64_t end_ns)
{
	struct histogram total = { 0 };

	for_each(slice, window->slices, ARRAY_SIZE(window->slices))
		if (slice->number >= end_ns / series->slice_ns - SLICES)
			histogram_merge(&total, &slice->histogram);
	return total;
}

struct histogram series_window(const struct series *series, int64_t now_ns)
{
	return merge_slices(series, &series->all, now_ns);
}

static struct latency_stats compute_stats(const struct series *series,
					  const struct series_window *window, int64_t end_ns)
{
	struct histogram total = merge_slices(series, window, end_ns);
	struct latency_stats stats = histogram_stats(&total);

	histogram_clear(&total);
	return stats;
}

/*
 * Here the window ends at its own newest sample, and not now. So the figures for `running` stay on
 * screen throughout a long hold, and those for `held` after it.
 */
static struct latency_stats compute_last_stats(const struct series *series,
					       const struct series_window *window, int64_t now_ns,
					       struct opt_int *age_ms)
{
	struct latency_stats stats = compute_stats(series, window, window->newest_ns);

	*age_ms = (struct opt_int){ 0 };
	if (stats.count)
		*age_ms = known_int(MAX(now_ns - window->newest_ns, 0) / NS_PER_MS);
	return stats;
}

void series_report(struct series *series, int64_t now_ns, struct latency_series *report)
{
	classify_samples(series, now_ns);
	report->window = compute_stats(series, &series->all, now_ns);
	report->running =
		compute_last_stats(series, &series->running, now_ns, &report->running_age_ms);
	report->held = compute_last_stats(series, &series->held, now_ns, &report->held_age_ms);
	report->recent = histogram_stats(&series->recent);
	histogram_clear(&series->reported);
	series->reported = series->recent;
	series->recent = (struct histogram){ 0 };
}

const struct histogram *series_last_recent(const struct series *series)
{
	return &series->reported;
}
