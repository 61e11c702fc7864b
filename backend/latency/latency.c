#include "latency/latency.h"

#include <stdlib.h>

#include "latency/store.h"
#include "qos/memory.h"

struct latency {
	struct source source;
	struct store *store;
};

static void fill(struct source *source, struct snapshot *draft, const struct round *round)
{
	struct latency *latency = CONTAINER_OF(source, struct latency, source);

	store_report(latency->store, round->now_ns, draft);
	if (draft->latency_count)
		draft_set_source(draft, "latency", SOURCE_OK, known_int(0), NULL);
	else
		draft_set_source(draft, "latency", SOURCE_UNAVAILABLE, (struct opt_int){ 0 },
				 "no latency source; add --latency FILE, with one latency a line");
}

static void close_latency(struct source *source)
{
	struct latency *latency = CONTAINER_OF(source, struct latency, source);

	store_free(latency->store);
	free(latency);
}

struct latency *latency_open(const struct source_context *context, struct spans *spans,
			     struct error *error)
{
	struct latency *latency = memory_alloc(1, sizeof(*latency));

	(void)error;
	latency->source = (struct source){ fill, close_latency };
	latency->store = store_new(spans, context->settings->window_ns);
	return latency;
}

struct source *latency_source(struct latency *latency)
{
	return &latency->source;
}

void latency_observe(struct latency *latency, const char *source, enum metric metric,
		     int64_t end_ns, double ms)
{
	if (ms >= 0 && ms <= STORE_LONGEST_MS)
		store_add(latency->store, source, metric,
			  (struct period){ true, end_ns - (int64_t)(ms * NS_PER_MS), end_ns }, ms);
}
