#include "latency/store/hold_history.h"

#include <pthread.h>
#include <stdlib.h>

#include "qos/memory.h"

/* Over two minutes at 100 toggles a second. What lies before the oldest is unknown. */
#define KEPT_CHANGES 16384

struct hold_history_entry {
	int64_t since_ns;
	enum offline_state state;
};

/* A ring in order of time, in which neighbours differ in state. */
struct hold_history {
	pthread_mutex_t lock;
	size_t first, count;
	struct hold_history_entry changes[KEPT_CHANGES];
};

struct hold_history *hold_history_new(void)
{
	struct hold_history *hold_history = memory_alloc(1, sizeof(*hold_history));

	pthread_mutex_init(&hold_history->lock, NULL);
	return hold_history;
}

void hold_history_free(struct hold_history *hold_history)
{
	if (hold_history)
		pthread_mutex_destroy(&hold_history->lock);
	free(hold_history);
}

static struct hold_history_entry *change_at(struct hold_history *hold_history, size_t index)
{
	return &hold_history->changes[(hold_history->first + index) % KEPT_CHANGES];
}

static size_t changes_until(struct hold_history *hold_history, int64_t time_ns)
{
	size_t low = 0, high = hold_history->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (change_at(hold_history, middle)->since_ns <= time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void hold_history_record(struct hold_history *hold_history, int64_t since_ns,
			 enum offline_state state)
{
	pthread_mutex_lock(&hold_history->lock);
	while (hold_history->count &&
	       change_at(hold_history, hold_history->count - 1)->since_ns >= since_ns)
		hold_history->count--;
	if (!hold_history->count ||
	    change_at(hold_history, hold_history->count - 1)->state != state) {
		if (hold_history->count == KEPT_CHANGES) {
			hold_history->first = (hold_history->first + 1) % KEPT_CHANGES;
			hold_history->count--;
		}
		*change_at(hold_history, hold_history->count++) =
			(struct hold_history_entry){ since_ns, state };
	}
	pthread_mutex_unlock(&hold_history->lock);
}

enum offline_state hold_history_state_during(struct hold_history *hold_history, int64_t start_ns,
					     int64_t end_ns)
{
	enum offline_state state = OFFLINE_UNKNOWN;

	pthread_mutex_lock(&hold_history->lock);
	size_t next = changes_until(hold_history, start_ns);

	if (next &&
	    (next == hold_history->count || change_at(hold_history, next)->since_ns >= end_ns))
		state = change_at(hold_history, next - 1)->state;
	pthread_mutex_unlock(&hold_history->lock);
	return state;
}
