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
	struct gpu_set gpus; /* of the services that it counted for in the last report */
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

static void release_source(struct store_source *entry)
{
	for_each(series, entry->series, METRIC_COUNT)
		if (*series)
			series_free(*series);
	free(entry->source);
}

void store_free(struct store *store)
{
	for_each(entry, store->entries, store->entry_count)
		release_source(entry);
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
	struct store_source *entry = find_or_add_source(store, source);
	struct series **series = &entry->series[metric];

	if (!*series) {
		*series = series_new(store->hold_history, store->window_ns);
		series_set_gpus(*series, entry->gpus);
	}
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

void store_remove_if(struct store *store, bool (*is_unwanted)(void *context, const char *source),
		     void *context)
{
	size_t kept = 0;

	pthread_mutex_lock(&store->lock);
	for_each(entry, store->entries, store->entry_count) {
		if (is_unwanted(context, entry->source))
			release_source(entry);
		else
			store->entries[kept++] = *entry;
	}
	store->entry_count = kept;
	pthread_mutex_unlock(&store->lock);
}

/* Gives the source the GPUs of its services. Returns the name of the only one, or else NULL. */
static const char *follow_services(struct store_source *entry, struct snapshot *draft)
{
	const char *source = arena_text(draft->arena, entry->source), *name = NULL;
	size_t count = 0;

	entry->gpus = (struct gpu_set){ 0 };
	for_each(service, draft->services, draft->service_count) {
		if (!service_has_source(service, source))
			continue;
		gpu_set_add_all(&entry->gpus, service_gpus(service));
		name = service->name;
		count++;
	}
	for_each(series, entry->series, METRIC_COUNT)
		if (*series)
			series_set_gpus(*series, entry->gpus);
	return count == 1 ? name : NULL;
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

const struct histogram *store_last_recent(struct store *store, const char *source,
					  enum metric metric)
{
	const struct histogram *recent = NULL;

	pthread_mutex_lock(&store->lock);
	for_each(entry, store->entries, store->entry_count)
		if (entry->series[metric] && strcmp(entry->source, source) == 0)
			recent = series_last_recent(entry->series[metric]);
	pthread_mutex_unlock(&store->lock);
	return recent;
}

void store_report(struct store *store, int64_t now_ns, const struct slo_tracker *slo_tracker,
		  struct snapshot *draft)
{
	size_t first = draft->latency_count, count = 0;
	struct histogram *windows = NULL;

	pthread_mutex_lock(&store->lock);
	for_each(entry, store->entries, store->entry_count) {
		const char *service = follow_services(entry, draft);
		size_t count_before = count;

		for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
			if (entry->series[metric])
				*ARRAY_PUSH(windows, count) =
					append_series(draft, entry, metric, now_ns);
		if (count == count_before)
			*ARRAY_PUSH(windows, count) =
				append_series(draft, entry, METRIC_REQUEST, now_ns);
		for (size_t i = count_before; i < count; i++)
			draft->latency[first + i].service = service;
	}
	/* Log readers wait for this lock, so the rest is done without it. */
	pthread_mutex_unlock(&store->lock);
	for (size_t i = 0; i < count; i++) {
		slo_tracker_evaluate(slo_tracker, &windows[i], &draft->latency[first + i], draft);
		slo_tracker_count_recent(&draft->latency[first + i],
					 store_last_recent(store, draft->latency[first + i].source,
							   draft->latency[first + i].metric));
		distribution_report(&windows[i], &draft->latency[first + i], draft->arena);
		histogram_clear(&windows[i]);
	}
	free(windows);
}
