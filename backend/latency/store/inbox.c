#include "latency/store/inbox.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "qos/clock.h"
#include "qos/memory.h"

#define OFFLINE_STATE_COUNT (OFFLINE_HELD + 1)

struct inbox_sample {
	enum metric metric;
	int64_t end_ns;
	double ms;
};

/* Samples that found no room. They all enter the store at the time of the newest of them. */
struct inbox_overflow {
	struct histogram histogram;
	int64_t newest_ns;
};

/* What one source has sent since the last delivery. */
struct inbox_source {
	char *name;
	struct opt_int in_flight;
	struct inbox_sample *samples;
	size_t sample_count;
	struct inbox_overflow overflows[METRIC_COUNT][OFFLINE_STATE_COUNT];
};

struct inbox {
	struct hold_history *hold_history;
	pthread_mutex_t lock; /* guards sources and source_count */
	struct inbox_source *sources;
	size_t source_count;
};

struct inbox *inbox_new(struct hold_history *hold_history)
{
	struct inbox *inbox = memory_alloc(1, sizeof(*inbox));

	inbox->hold_history = hold_history;
	pthread_mutex_init(&inbox->lock, NULL);
	return inbox;
}

static void free_sources(struct inbox_source *sources, size_t count)
{
	for_each(source, sources, count) {
		for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
			for_each(overflow, source->overflows[metric], OFFLINE_STATE_COUNT)
				histogram_clear(&overflow->histogram);
		free(source->samples);
		free(source->name);
	}
	free(sources);
}

void inbox_free(struct inbox *inbox)
{
	free_sources(inbox->sources, inbox->source_count);
	pthread_mutex_destroy(&inbox->lock);
	free(inbox);
}

static struct inbox_source *find_or_add_source(struct inbox *inbox, const char *name)
{
	for_each(source, inbox->sources, inbox->source_count)
		if (strcmp(source->name, name) == 0)
			return source;
	struct inbox_source *added = ARRAY_PUSH(inbox->sources, inbox->source_count);

	added->name = memory_copy_text(name);
	return added;
}

static int64_t get_start_ns(const struct inbox_sample *sample)
{
	return sample->end_ns - (int64_t)(sample->ms * NS_PER_MS);
}

/*
 * A histogram forgets when each sample was, so whether offline work was held must be decided now.
 * That is right for our own holds, but misses one by another program that we have yet to notice.
 */
static void add_to_overflow(const struct inbox *inbox, struct inbox_source *source,
			    const struct inbox_sample *sample)
{
	enum offline_state state = hold_history_state_during(inbox->hold_history,
							     get_start_ns(sample), sample->end_ns);
	struct inbox_overflow *overflow = &source->overflows[sample->metric][state];

	histogram_add(&overflow->histogram, sample->ms);
	overflow->newest_ns = MAX(overflow->newest_ns, sample->end_ns);
}

void inbox_add(struct inbox *inbox, const char *source, enum metric metric, int64_t end_ns,
	       double ms)
{
	struct inbox_sample sample = { metric, end_ns, ms };

	pthread_mutex_lock(&inbox->lock);
	struct inbox_source *sender = find_or_add_source(inbox, source);

	if (sender->sample_count < INBOX_MAX_SAMPLES)
		*ARRAY_PUSH(sender->samples, sender->sample_count) = sample;
	else
		add_to_overflow(inbox, sender, &sample);
	pthread_mutex_unlock(&inbox->lock);
}

void inbox_set_in_flight(struct inbox *inbox, const char *source, int64_t count)
{
	pthread_mutex_lock(&inbox->lock);
	find_or_add_source(inbox, source)->in_flight = known_int(count);
	pthread_mutex_unlock(&inbox->lock);
}

static void deliver_source(const struct inbox_source *source, struct store *store)
{
	if (source->in_flight.known)
		store_set_in_flight(store, source->name, source->in_flight.value);
	for_each(sample, source->samples, source->sample_count)
		store_add(store, source->name, sample->metric,
			  (struct sample_period){ true, get_start_ns(sample), sample->end_ns },
			  sample->ms);
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		for (enum offline_state state = 0; state < OFFLINE_STATE_COUNT; state++) {
			const struct inbox_overflow *overflow = &source->overflows[metric][state];

			if (overflow->histogram.count)
				store_add_classified(store, source->name, metric, state,
						     overflow->newest_ns, &overflow->histogram);
		}
	}
}

void inbox_deliver(struct inbox *inbox, struct store *store)
{
	pthread_mutex_lock(&inbox->lock);
	struct inbox_source *sources = inbox->sources;
	size_t count = inbox->source_count;

	inbox->sources = NULL;
	inbox->source_count = 0;
	pthread_mutex_unlock(&inbox->lock);
	for_each(source, sources, count)
		deliver_source(source, store);
	free_sources(sources, count);
}
