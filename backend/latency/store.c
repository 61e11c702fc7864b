#include "latency/store.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"

struct entry {
	char *source;
	struct series *series[METRIC_COUNT]; /* each NULL until its first sample */
};

struct store {
	pthread_mutex_t lock;
	struct spans *spans;
	int64_t window_ns;
	struct entry *entries;
	size_t entry_count;
};

struct store *store_new(struct spans *spans, int64_t window_ns)
{
	struct store *store = memory_alloc(1, sizeof(*store));

	pthread_mutex_init(&store->lock, NULL);
	store->spans = spans;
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

static struct entry *entry_of(struct store *store, const char *source)
{
	for_each(entry, store->entries, store->entry_count)
		if (strcmp(entry->source, source) == 0)
			return entry;
	struct entry *added = ARRAY_PUSH(store->entries, store->entry_count);

	added->source = memory_copy_text(source);
	return added;
}

void store_declare(struct store *store, const char *source)
{
	pthread_mutex_lock(&store->lock);
	entry_of(store, source);
	pthread_mutex_unlock(&store->lock);
}

void store_add(struct store *store, const char *source, enum metric metric, struct period period,
	       double ms)
{
	pthread_mutex_lock(&store->lock);
	struct series **series = &entry_of(store, source)->series[metric];

	if (!*series)
		*series = series_new(store->spans, store->window_ns);
	series_add(*series, period, ms);
	pthread_mutex_unlock(&store->lock);
}

static struct latency_series *append(struct snapshot *draft, const char *source, enum metric metric)
{
	struct latency_series *report =
		ARENA_PUSH(draft->arena, draft->latency, draft->latency_count);

	report->source = arena_text(draft->arena, source);
	report->metric = metric;
	return report;
}

void store_report(struct store *store, int64_t now_ns, struct snapshot *draft)
{
	pthread_mutex_lock(&store->lock);
	for_each(entry, store->entries, store->entry_count) {
		size_t count_before = draft->latency_count;

		for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
			if (entry->series[metric])
				series_report(entry->series[metric], now_ns,
					      append(draft, entry->source, metric));
		if (draft->latency_count == count_before)
			append(draft, entry->source, METRIC_REQUEST);
	}
	pthread_mutex_unlock(&store->lock);
}
