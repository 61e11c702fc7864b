#include "latency/store/hold_history.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"

/* This is over two minutes at 100 toggles a second. The state before the oldest is unknown. */
#define KEPT_CHANGES 16384

struct hold_history_entry {
	_Atomic int64_t since_ns;
	_Atomic enum offline_state state;
};

/*
 * The changes are a ring in order of time, in which neighbours differ in state.
 *
 * The control thread records a change at each toggle, and must not wait behind the sampler, which
 * looks up every sample. So this is a seqlock: a lookup takes no lock, and checks by `version` that
 * nothing was recorded meanwhile. The members are atomic because it may read them as they change.
 */
struct hold_history {
	pthread_mutex_t lock; /* held while recording */
	atomic_uint version;  /* rises before and after recording, so it is odd in between */
	atomic_size_t first, count;
	/* In the node's history, each of these is NULL until it is first asked for. */
	_Atomic(struct hold_history *) of_gpu[LIMIT_GPUS];
	struct hold_history_entry changes[KEPT_CHANGES];
};

static enum offline_state combine_states(enum offline_state one, enum offline_state other)
{
	if (one == OFFLINE_HELD || other == OFFLINE_HELD)
		return OFFLINE_HELD;
	return one == other ? one : OFFLINE_UNKNOWN;
}

void offline_states_add(struct offline_states *states, enum offline_state state,
			struct gpu_set gpus)
{
	states->node = combine_states(states->node, state);
	if (state != OFFLINE_RUNNING)
		gpu_set_add_all(state == OFFLINE_HELD ? &states->held : &states->unknown, gpus);
}

enum offline_state offline_states_of_gpu(const struct offline_states *states, size_t index)
{
	if (gpu_set_has(&states->held, index))
		return OFFLINE_HELD;
	return gpu_set_has(&states->unknown, index) ? OFFLINE_UNKNOWN : OFFLINE_RUNNING;
}

struct hold_history *hold_history_new(void)
{
	struct hold_history *history = memory_resize(NULL, 1, sizeof(*history));

	/* The ring is not zeroed, so that only the part that is used becomes resident. */
	memset(history, 0, offsetof(struct hold_history, changes));
	pthread_mutex_init(&history->lock, NULL);
	return history;
}

void hold_history_free(struct hold_history *history)
{
	if (!history)
		return;
	for (size_t i = 0; i < LIMIT_GPUS; i++)
		hold_history_free(history->of_gpu[i]);
	pthread_mutex_destroy(&history->lock);
	free(history);
}

struct hold_history *hold_history_of_gpu(struct hold_history *node, size_t index)
{
	if (node->of_gpu[index])
		return node->of_gpu[index];
	pthread_mutex_lock(&node->lock);
	if (!node->of_gpu[index])
		node->of_gpu[index] = hold_history_new();
	pthread_mutex_unlock(&node->lock);
	return node->of_gpu[index];
}

static struct hold_history_entry *change_at(struct hold_history *history, size_t index)
{
	return &history->changes[(history->first + index) % KEPT_CHANGES];
}

static void append_change(struct hold_history *history, int64_t since_ns, enum offline_state state)
{
	if (history->count == KEPT_CHANGES) {
		history->first = (history->first + 1) % KEPT_CHANGES;
		history->count--;
	}
	struct hold_history_entry *change = change_at(history, history->count++);

	change->since_ns = since_ns;
	change->state = state;
}

void hold_history_record(struct hold_history *history, int64_t since_ns, enum offline_state state)
{
	pthread_mutex_lock(&history->lock);
	history->version++;
	while (history->count && change_at(history, history->count - 1)->since_ns >= since_ns)
		history->count--;
	if (!history->count || change_at(history, history->count - 1)->state != state)
		append_change(history, since_ns, state);
	history->version++;
	pthread_mutex_unlock(&history->lock);
}

static size_t count_changes_until(struct hold_history *history, int64_t time_ns)
{
	size_t low = 0, high = history->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (change_at(history, middle)->since_ns <= time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static enum offline_state look_up_state(struct hold_history *history, int64_t start_ns,
					int64_t end_ns)
{
	size_t next = count_changes_until(history, start_ns);

	if (!next || (next < history->count && change_at(history, next)->since_ns < end_ns))
		return OFFLINE_UNKNOWN;
	return change_at(history, next - 1)->state;
}

enum offline_state hold_history_state_during(struct hold_history *history, int64_t start_ns,
					     int64_t end_ns)
{
	for (;;) {
		unsigned version = history->version;
		enum offline_state state = look_up_state(history, start_ns, end_ns);

		if (version % 2 == 0 && version == history->version)
			return state;
		/* Sleep until the writer is done: spinning could keep it off the processor. */
		pthread_mutex_lock(&history->lock);
		pthread_mutex_unlock(&history->lock);
	}
}

enum offline_state hold_history_state_on_gpus(struct hold_history *node, const struct gpu_set *gpus,
					      int64_t start_ns, int64_t end_ns)
{
	enum offline_state state = OFFLINE_RUNNING;

	if (gpu_set_is_empty(gpus))
		return hold_history_state_during(node, start_ns, end_ns);
	for (size_t word = 0; word < GPU_SET_WORDS; word++) {
		for (uint64_t rest = gpus->words[word]; rest; rest &= rest - 1) {
			struct hold_history *history = hold_history_of_gpu(
				node, word * 64 + (size_t)__builtin_ctzll(rest));

			state = combine_states(
				state, hold_history_state_during(history, start_ns, end_ns));
		}
	}
	return state;
}
