#include "latency/store/store.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "latency/store/distribution.h"
#include "qos/memory.h"

struct store_source {
	char *source;
	struct series *series[METRIC_COUNT]; /* each NULL until its first sample */
	struct opt_int in_flight;
};

struct store {
	pthread_mutex_t lock;
	struct hold_history *hold_history;
	int64_t window_ns;
	struct store_source *entries;
	size_t entry_count;
};

struct store *store_new(struct hold_history *hold_history, int64_t window_ns)
{
	struct store *store = memory_alloc(1, sizeof(*store));

	pthread_mutex_init(&store->lock, NULL);
	store->hold_history = hold_history;
	store->window_ns = window_ns;
	return store;
}

void store_free(struct store *store)
{
	for_each(entry, store->entries, store->entry_count) {
		for_each(series, entry->series, METRIC_COUNT)
			if (*series)
				series_free(*series);
		free(entry->source);
	}
	free(store->entries);
	pthread_mutex_destroy(&store->lock);
	free(store);
}

static struct store_source *find_or_add_source(struct store *store, const char *source)
{
	for_each(entry, store->entries, store->entry_count)
		if (strcmp(entry->source, source) == 0)
			return entry;
	struct store_source *added = ARRAY_PUSH(store->entries, store->entry_count);

	added->source = memory_copy_text(source);
	return added;
}

void store_declare(struct store *store, const char *source)
{
	pthread_mutex_lock(&store->lock);
	find_or_add_source(store, source);
	pthread_mutex_unlock(&store->lock);
}

static struct series *find_or_add_series(struct store *store, const char *source,
					 enum metric metric)
{
	struct series **series = &find_or_add_source(store, source)->series[metric];

	if (!*series)
		*series = series_new(store->hold_history, store->window_ns);
	return *series;
}

void store_declare_metric(struct store *store, const char *source, enum metric metric)
{
	pthread_mutex_lock(&store->lock);
	find_or_add_series(store, source, metric);
	pthread_mutex_unlock(&store->lock);
}

void store_add(struct store *store, const char *source, enum metric metric,
	       struct sample_period period, double ms)
{
	pthread_mutex_lock(&store->lock);
	series_add(find_or_add_series(store, source, metric), period, ms);
	pthread_mutex_unlock(&store->lock);
}

void store_add_histogram(struct store *store, const char *source, enum metric metric,
			 struct sample_period period, const struct histogram *histogram)
{
	pthread_mutex_lock(&store->lock);
	series_add_histogram(find_or_add_series(store, source, metric), period, histogram);
	pthread_mutex_unlock(&store->lock);
}

void store_add_classified(struct store *store, const char *source, enum metric metric,
			  enum offline_state state, int64_t end_ns,
			  const struct histogram *histogram)
{
	pthread_mutex_lock(&store->lock);
	series_add_classified(find_or_add_series(store, source, metric), state, end_ns, histogram);
	pthread_mutex_unlock(&store->lock);
}

void store_set_in_flight(struct store *store, const char *source, int64_t count)
{
	pthread_mutex_lock(&store->lock);
	find_or_add_source(store, source)->in_flight = known_int(count);
	pthread_mutex_unlock(&store->lock);
}

/* Appends one series to @draft. Returns the samples in its window, for the caller to clear. */
static struct histogram append_series(struct snapshot *draft, const struct store_source *entry,
				      enum metric metric, int64_t now_ns)
{
	struct latency_series *report =
		ARENA_PUSH(draft->arena, draft->latency, draft->latency_count);

	report->source = arena_text(draft->arena, entry->source);
	report->metric = metric;
	report->in_flight = entry->in_flight;
	if (!entry->series[metric])
		return (struct histogram){ 0 };
	series_report(entry->series[metric], now_ns, report);
	return series_window(entry->series[metric], now_ns);
}

void store_report(struct store *store, int64_t now_ns, const struct slo_tracker *slo_tracker,
		  struct snapshot *draft)
{
	size_t first = draft->latency_count, count = 0;
	struct histogram *windows = NULL;

	pthread_mutex_lock(&store->lock);
	for_each(entry, store->entries, store->entry_count) {
		size_t count_before = count;

		for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
			if (entry->series[metric])
				*ARRAY_PUSH(windows, count) =
					append_series(draft, entry, metric, now_ns);
		if (count == count_before)
			*ARRAY_PUSH(windows, count) =
				append_series(draft, entry, METRIC_REQUEST, now_ns);
	}
	/* Log readers wait for this lock, so the rest is done without it. */
	pthread_mutex_unlock(&store->lock);
	for (size_t i = 0; i < count; i++) {
		slo_tracker_evaluate(slo_tracker, &windows[i], &draft->latency[first + i],
				     draft->arena);
		distribution_report(&windows[i], &draft->latency[first + i], draft->arena);
		histogram_clear(&windows[i]);
	}
	free(windows);
}
