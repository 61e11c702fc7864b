#include "helpers/hold/queues.h"

#include <string.h>

#include "helpers/hold/suspend_hazards.h"

enum held_queue_state {
	QUEUE_ABSENT,
	QUEUE_FRESH,   /* never suspended */
	QUEUE_REFUSED, /* fresh, and the driver passed it over */
	QUEUE_SUSPENDED,
	QUEUE_RESUMED,
};

#define BIT(state) (1U << (state))
#define ID_MASK (KFD_MAX_QUEUES - 1)
#define SUSPEND_TRIES 4

struct hold_outcome queues_check_hazards(struct held_queues *queues)
{
	uint64_t digest = kfd_sysfs_list_queues(queues->folder).digest;
	struct hold_outcome outcome = hold_outcome(HOLD_OK, 0);

	if (digest != queues->safe_digest)
		outcome = suspend_hazards_check(queues->root_fd, queues->driver.pid);
	if (!outcome.cause)
		queues->safe_digest = digest;
	return outcome;
}

struct hold_outcome queues_refresh(struct held_queues *queues)
{
	static struct kfd_queue_entry entries[KFD_MAX_QUEUES];
	uint8_t states[KFD_MAX_QUEUES] = { QUEUE_ABSENT };
	int count = kfd_debug_snapshot(&queues->driver, entries);
	bool has_new = false;

	if (count < 0)
		return kfd_debug_failure(count);
	for (int i = 0; i < count; i++) {
		uint32_t id = entries[i].id;

		if (id >= KFD_MAX_QUEUES)
			return kfd_debug_failure(-E2BIG);
		/* Ids are reused, so only the flag tells a new queue from the one before it. */
		if (entries[i].events & KFD_EVENT_QUEUE_NEW || queues->states[id] == QUEUE_ABSENT) {
			states[id] = QUEUE_FRESH;
			has_new = true;
		} else {
			states[id] = queues->states[id];
		}
	}
	memcpy(queues->states, states, sizeof(states));
	queues->count = (uint32_t)count;
	return has_new ? queues_check_hazards(queues) : hold_outcome(HOLD_OK, 0);
}

static uint32_t list_ids(const struct held_queues *queues, unsigned states,
			 uint32_t ids[KFD_MAX_QUEUES])
{
	uint32_t count = 0;

	for (uint32_t id = 0, seen = 0; id < KFD_MAX_QUEUES && seen < queues->count; id++) {
		seen += queues->states[id] != QUEUE_ABSENT;
		if (states & BIT(queues->states[id]))
			ids[count++] = id;
	}
	return count;
}

/*
 * The driver gives no errno for a failed preemption. It sets an error bit in the ids, or returns a
 * count that is lower than the number of ids that it accepted.
 */
static struct hold_outcome check_result(int done, const uint32_t *ids, uint32_t count)
{
	int accepted = 0;

	if (done < 0)
		return kfd_debug_failure(done);
	for (uint32_t i = 0; i < count; i++) {
		if (ids[i] & KFD_QUEUE_ERROR)
			return hold_outcome(HOLD_PREEMPTION, 0);
		accepted += !(ids[i] & KFD_QUEUE_INVALID);
	}
	return hold_outcome(done < accepted ? HOLD_PREEMPTION : HOLD_OK, 0);
}

/*
 * The driver skips a queue that is gone, is new since our last refresh, or is being destroyed. The
 * next call catches the new ones, and only a queue that we once suspended can be slow to be
 * destroyed. Any other skipped queue that still exists would run on unnoticed.
 */
static struct hold_outcome check_refused(struct held_queues *queues)
{
	uint32_t ids[KFD_MAX_QUEUES];
	struct hold_outcome outcome = queues_refresh(queues);

	if (!outcome.cause && list_ids(queues, BIT(QUEUE_REFUSED), ids))
		return hold_outcome(HOLD_QUEUE_REFUSED, (int)ids[0]);
	return outcome;
}

static struct hold_outcome suspend_once(struct held_queues *queues, uint8_t grace)
{
	uint32_t ids[KFD_MAX_QUEUES], count;
	struct hold_outcome outcome = queues_refresh(queues);
	bool refused = false;
	int64_t start_ns;

	count = list_ids(queues, BIT(QUEUE_FRESH) | BIT(QUEUE_RESUMED), ids);
	if (outcome.cause || !count)
		return outcome;
	start_ns = clock_now_ns(&system_clock);
	outcome = check_result(kfd_debug_suspend(&queues->driver, ids, count, grace), ids, count);
	queues->driver_ns += clock_now_ns(&system_clock) - start_ns;
	for (uint32_t i = 0; i < count; i++) {
		uint8_t *state = &queues->states[ids[i] & ID_MASK];

		if (!(ids[i] & KFD_QUEUE_INVALID))
			*state = QUEUE_SUSPENDED;
		else if (*state == QUEUE_FRESH)
			*state = QUEUE_REFUSED;
		refused |= *state == QUEUE_REFUSED;
	}
	return refused && !outcome.cause ? check_refused(queues) : outcome;
}

/*
 * The driver lists a queue a moment before it flags it as new. So an id that was skipped and is
 * still listed may belong to a later queue, and only a refusal that repeats fails the hold.
 */
struct hold_outcome queues_suspend(struct held_queues *queues, uint8_t grace)
{
	queues->driver_ns = 0;
	for (int tries = 1;; tries++) {
		struct hold_outcome outcome = suspend_once(queues, grace);

		if (outcome.cause != HOLD_QUEUE_REFUSED || tries == SUSPEND_TRIES)
			return outcome;
		/* The next refresh then takes these for new queues, and checks them for hazards. */
		for (uint32_t id = 0; id < KFD_MAX_QUEUES; id++)
			if (queues->states[id] == QUEUE_REFUSED)
				queues->states[id] = QUEUE_ABSENT;
	}
}

static struct hold_outcome resume_ids(struct held_queues *queues, uint32_t *ids, uint32_t count)
{
	int64_t start_ns = clock_now_ns(&system_clock);
	struct hold_outcome outcome =
		check_result(kfd_debug_resume(&queues->driver, ids, count), ids, count);

	queues->driver_ns = clock_now_ns(&system_clock) - start_ns;
	for (uint32_t i = 0; i < count; i++)
		if (queues_is_suspended(queues, ids[i] & ID_MASK))
			queues->states[ids[i] & ID_MASK] = QUEUE_RESUMED;
	return outcome;
}

struct hold_outcome queues_resume(struct held_queues *queues)
{
	uint32_t ids[KFD_MAX_QUEUES];
	/* Fresh queues are included because the driver can flag a queue as new again after we have
	 * suspended it. */
	uint32_t count = list_ids(queues, BIT(QUEUE_SUSPENDED) | BIT(QUEUE_FRESH), ids);

	return count ? resume_ids(queues, ids, count) : hold_outcome(HOLD_OK, 0);
}

int queues_disable(struct held_queues *queues)
{
	int error = kfd_debug_disable(&queues->driver);

	if (!error)
		memset(queues->states, QUEUE_ABSENT, sizeof(queues->states));
	return error;
}

bool queues_any_running(const struct held_queues *queues)
{
	uint32_t ids[KFD_MAX_QUEUES];

	return list_ids(queues, BIT(QUEUE_FRESH) | BIT(QUEUE_RESUMED), ids) > 0;
}

bool queues_is_suspended(const struct held_queues *queues, uint32_t id)
{
	return id < KFD_MAX_QUEUES && queues->states[id] == QUEUE_SUSPENDED;
}

struct hold_outcome queues_resume_one(struct held_queues *queues, uint32_t id)
{
	return resume_ids(queues, &id, 1);
}
