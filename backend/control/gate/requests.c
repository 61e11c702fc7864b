#include "control/gate/requests.h"

#include <stdlib.h>
#include <string.h>

#include "control/governor/governor.h"
#include "latency/latency.h"
#include "qos/limits.h"
#include "qos/memory.h"

#define BUCKET_BITS 14
#define HASH_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

struct request {
	LIST_ENTRY(request) in_bucket, in_owner;
	TAILQ_ENTRY(request) by_age;
	const struct request_owner *owner;
	struct request_progress progress; /* the governor's */
	int64_t begin_ns, first_token_ns, last_token_ns, heard_ns;
	int64_t tokens;
	size_t id_length;
	char id[];
};

LIST_HEAD(bucket, request);

struct requests {
	struct loop *loop;
	struct governor *governor;
	struct latency *latency;
	const char *source;
	size_t owner_count;
	struct request_counts counts;
	struct loop_timer lease_timer;
	TAILQ_HEAD(, request) by_age; /* the longest silent first */
	struct bucket buckets[1 << BUCKET_BITS];
};

/* Seeded with the reporter's address, so that a client cannot prepare IDs that collide. */
static struct bucket *bucket_of(struct requests *requests, const struct request_owner *owner,
				const struct gate_line *line)
{
	uint64_t hash = (uintptr_t)owner * HASH_MULTIPLIER;

	for (size_t i = 0; i < line->id_length; i++)
		hash = (hash ^ (hash >> 32) ^ (unsigned char)line->id[i]) * HASH_MULTIPLIER;
	return &requests->buckets[hash >> (64 - BUCKET_BITS)];
}

static struct request *find(const struct bucket *bucket, const struct request_owner *owner,
			    const struct gate_line *line)
{
	struct request *request = LIST_FIRST(bucket);

	while (request && (request->owner != owner || request->id_length != line->id_length ||
			   memcmp(request->id, line->id, line->id_length) != 0))
		request = LIST_NEXT(request, in_bucket);
	return request;
}

static void tell(struct requests *requests, struct request *request, enum request_step step)
{
	if (requests->governor)
		governor_report_request(requests->governor, &request->progress, step,
					loop_now_ns(requests->loop));
}

static void observe(struct requests *requests, enum metric metric, int64_t end_ns, int64_t took_ns)
{
	latency_observe(requests->latency, requests->source, metric, end_ns,
			(double)took_ns / NS_PER_MS);
}

static void set_in_flight(struct requests *requests, size_t count)
{
	requests->counts.in_flight = count;
	latency_observe_in_flight(requests->latency, requests->source, (int64_t)count);
}

static void forget(struct requests *requests, struct request *request, enum request_step step)
{
	LIST_REMOVE(request, in_bucket);
	LIST_REMOVE(request, in_owner);
	TAILQ_REMOVE(&requests->by_age, request, by_age);
	tell(requests, request, step);
	set_in_flight(requests, requests->counts.in_flight - 1);
	free(request);
}

/* The timer is not moved at each line, so it may come early. */
static void end_leases(void *context)
{
	struct requests *requests = context;
	int64_t now_ns = loop_now_ns(requests->loop);
	struct request *oldest = TAILQ_FIRST(&requests->by_age);

	while (oldest && now_ns - oldest->heard_ns >= REQUESTS_LEASE_NS) {
		struct request *next = TAILQ_NEXT(oldest, by_age);

		forget(requests, oldest, REQUEST_LAPSED);
		requests->counts.lapsed++;
		oldest = next;
	}
	if (oldest)
		loop_arm(requests->loop, &requests->lease_timer,
			 oldest->heard_ns + REQUESTS_LEASE_NS);
}

static void begin(struct requests *requests, struct request_owner *owner, struct bucket *bucket,
		  const struct gate_line *line, int64_t at_ns)
{
	struct request *request = memory_alloc(1, sizeof(*request) + line->id_length);

	request->owner = owner;
	request->begin_ns = request->heard_ns = at_ns;
	request->id_length = line->id_length;
	memcpy(request->id, line->id, line->id_length);
	LIST_INSERT_HEAD(bucket, request, in_bucket);
	LIST_INSERT_HEAD(&owner->requests, request, in_owner);
	TAILQ_INSERT_TAIL(&requests->by_age, request, by_age);
	tell(requests, request, REQUEST_BEGIN);
	set_in_flight(requests, requests->counts.in_flight + 1);
	if (!requests->lease_timer.armed)
		loop_arm(requests->loop, &requests->lease_timer, at_ns + REQUESTS_LEASE_NS);
}

static void renew(struct requests *requests, struct request *request, int64_t at_ns)
{
	request->heard_ns = at_ns;
	TAILQ_REMOVE(&requests->by_age, request, by_age);
	TAILQ_INSERT_TAIL(&requests->by_age, request, by_age);
}

static void add_token(struct requests *requests, struct request *request, int64_t at_ns)
{
	request->last_token_ns = at_ns;
	if (request->tokens++) {
		tell(requests, request, REQUEST_TOKEN);
		return;
	}
	request->first_token_ns = at_ns;
	tell(requests, request, REQUEST_FIRST);
	observe(requests, METRIC_TTFT, at_ns, at_ns - request->begin_ns);
}

static void end(struct requests *requests, struct request *request, int64_t at_ns)
{
	observe(requests, METRIC_REQUEST, at_ns, at_ns - request->begin_ns);
	if (request->tokens > 1)
		observe(requests, METRIC_TPOT, request->last_token_ns,
			(request->last_token_ns - request->first_token_ns) / (request->tokens - 1));
	forget(requests, request, REQUEST_END);
}

enum step_outcome requests_step(struct requests *requests, struct request_owner *owner,
				const struct gate_line *line, int64_t at_ns)
{
	struct bucket *bucket = bucket_of(requests, owner, line);
	struct request *request = find(bucket, owner, line);

	if (!request && line->step != REQUEST_BEGIN)
		return STEP_UNKNOWN_ID;
	if (!request && requests->counts.in_flight == LIMIT_GATE_REQUESTS)
		return STEP_OVER_LIMIT;
	if (!request) {
		begin(requests, owner, bucket, line, at_ns);
	} else if (line->step == REQUEST_END) {
		end(requests, request, at_ns);
	} else {
		renew(requests, request, at_ns);
		if (line->step != REQUEST_BEGIN)
			add_token(requests, request, at_ns);
	}
	return STEP_ACCEPTED;
}

void requests_add_owner(struct requests *requests, struct request_owner *owner)
{
	LIST_INIT(&owner->requests);
	if (!requests->owner_count++ && requests->governor)
		governor_gate_connected(requests->governor, true);
}

void requests_remove_owner(struct requests *requests, struct request_owner *owner)
{
	for (struct request *each = LIST_FIRST(&owner->requests), *next; each; each = next) {
		next = LIST_NEXT(each, in_owner);
		forget(requests, each, REQUEST_LAPSED);
	}
	if (!--requests->owner_count && requests->governor)
		governor_gate_connected(requests->governor, false);
}

struct requests *requests_new(struct loop *loop, struct governor *governor, struct latency *latency,
			      const char *source)
{
	struct requests *requests = memory_alloc(1, sizeof(*requests));

	requests->loop = loop;
	requests->governor = governor;
	requests->latency = latency;
	requests->source = source;
	requests->lease_timer = (struct loop_timer){ .handle = end_leases, .context = requests };
	TAILQ_INIT(&requests->by_age);
	return requests;
}

void requests_free(struct requests *requests)
{
	loop_arm(requests->loop, &requests->lease_timer, TIME_NEVER);
	free(requests);
}

const struct request_counts *requests_counts(const struct requests *requests)
{
	return &requests->counts;
}
