#include "latency/store/hold_history.h"

#include <pthread.h>
#include <stdlib.h>

#include "qos/memory.h"

/* Over two minutes at 100 toggles a second. What lies before the oldest is unknown. */
#define KEPT_CHANGES 16384

struct change {
	int64_t since_ns;
	enum span_state state;
};

/* A ring in order of time, in which neighbours differ in state. */
struct spans {
	pthread_mutex_t lock;
	size_t first, count;
	struct change changes[KEPT_CHANGES];
};

struct spans *spans_new(void)
{
	struct spans *spans = memory_alloc(1, sizeof(*spans));

	pthread_mutex_init(&spans->lock, NULL);
	return spans;
}

void spans_free(struct spans *spans)
{
	if (spans)
		pthread_mutex_destroy(&spans->lock);
	free(spans);
}

static struct change *change_at(struct spans *spans, size_t index)
{
	return &spans->changes[(spans->first + index) % KEPT_CHANGES];
}

static size_t changes_until(struct spans *spans, int64_t time_ns)
{
	size_t low = 0, high = spans->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (change_at(spans, middle)->since_ns <= time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void spans_record(struct spans *spans, int64_t since_ns, enum span_state state)
{
	pthread_mutex_lock(&spans->lock);
	while (spans->count && change_at(spans, spans->count - 1)->since_ns >= since_ns)
		spans->count--;
	if (!spans->count || change_at(spans, spans->count - 1)->state != state) {
		if (spans->count == KEPT_CHANGES) {
			spans->first = (spans->first + 1) % KEPT_CHANGES;
			spans->count--;
		}
		*change_at(spans, spans->count++) = (struct change){ since_ns, state };
	}
	pthread_mutex_unlock(&spans->lock);
}

enum span_state spans_during(struct spans *spans, int64_t start_ns, int64_t end_ns)
{
	enum span_state state = SPAN_UNKNOWN;

	pthread_mutex_lock(&spans->lock);
	size_t next = changes_until(spans, start_ns);

	if (next && (next == spans->count || change_at(spans, next)->since_ns >= end_ns))
		state = change_at(spans, next - 1)->state;
	pthread_mutex_unlock(&spans->lock);
	return state;
}
