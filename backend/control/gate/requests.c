#include "control/gate/requests.h"

#include <stdlib.h>
#include <string.h>

#include "control/governor/governor.h"
#include "latency/latency.h"
#include "qos/limits.h"
#include "qos/memory.h"

#define BUCKET_BITS 14
#define HASH_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

struct gate_request {
	LIST_ENTRY(gate_request) in_bucket, in_owner;
	TAILQ_ENTRY(gate_request) by_age;
	const struct request_owner *owner;
	struct request_progress progress;
	int64_t heard_ns; /* when its last line came, which starts its lease afresh */
	size_t id_length;
	char id[];
};

LIST_HEAD(request_bucket, gate_request);

struct requests {
	struct loop *loop;
	struct governor *governor;
	struct latency *latency;
	const char *source;
	bool splits_by_service; /* see GATE_SOURCE_PREFIX */
	struct request_counts counts;
	struct loop_timer lease_timer;
	TAILQ_HEAD(, gate_request) by_age; /* ordered by heard_ns, so the first lapses next */
	struct request_bucket buckets[1 << BUCKET_BITS];
};

/* The hash is seeded with the owner's address, so that a client cannot prepare IDs that collide. */
static struct request_bucket *find_bucket(struct requests *requests,
					  const struct request_owner *owner,
					  const struct gate_line *line)
{
	uint64_t hash = (uintptr_t)owner * HASH_MULTIPLIER;

	for (size_t i = 0; i < line->id_length; i++)
		hash = (hash ^ (hash >> 32) ^ (unsigned char)line->id[i]) * HASH_MULTIPLIER;
	return &requests->buckets[hash >> (64 - BUCKET_BITS)];
}

static struct gate_request *find_request(const struct request_bucket *bucket,
					 const struct request_owner *owner,
					 const struct gate_line *line)
{
	struct gate_request *request = LIST_FIRST(bucket);

	while (request && (request->owner != owner || request->id_length != line->id_length ||
			   memcmp(request->id, line->id, line->id_length) != 0))
		request = LIST_NEXT(request, in_bucket);
	return request;
}

/* The governor gets the present time, since its timers go by the loop's clock and not by @at_ns. */
static void record_step(struct requests *requests, struct gate_request *request,
			enum request_step step, int64_t at_ns)
{
	request_progress_record(&request->progress, step, at_ns);
	if (requests->governor)
		governor_report_request(request->owner->client, &request->progress, step,
					loop_now_ns(requests->loop));
}

static void record_latency(struct requests *requests, const struct request_owner *owner,
			   enum metric metric, int64_t end_ns, double took_ns)
{
	struct gate_source own;
	size_t place = 0;

	latency_observe(requests->latency, requests->source, metric, end_ns, took_ns / NS_PER_MS);
	while (requests->splits_by_service &&
	       governor_client_next_source(owner->client, &place, &own))
		latency_observe(requests->latency, own.name, metric, end_ns, took_ns / NS_PER_MS);
}

static void set_in_flight(struct requests *requests, const struct request_owner *owner,
			  size_t count)
{
	struct gate_source own;
	size_t place = 0;

	requests->counts.in_flight = count;
	latency_observe_in_flight(requests->latency, requests->source, (int64_t)count);
	while (requests->splits_by_service &&
	       governor_client_next_source(owner->client, &place, &own))
		latency_observe_in_flight(requests->latency, own.name, own.in_flight);
}

static void remove_request(struct requests *requests, struct gate_request *request,
			   enum request_step step)
{
	LIST_REMOVE(request, in_bucket);
	LIST_REMOVE(request, in_owner);
	TAILQ_REMOVE(&requests->by_age, request, by_age);
	record_step(requests, request, step, request->heard_ns);
	set_in_flight(requests, request->owner, requests->counts.in_flight - 1);
	free(request);
}

/* Ends the requests whose lease is over. The timer is not moved at each line, and may be early. */
static void end_leases(void *context)
{
	struct requests *requests = context;
	int64_t now_ns = loop_now_ns(requests->loop);
	struct gate_request *oldest = TAILQ_FIRST(&requests->by_age);

	while (oldest && now_ns - oldest->heard_ns >= REQUESTS_LEASE_NS) {
		struct gate_request *next = TAILQ_NEXT(oldest, by_age);

		remove_request(requests, oldest, REQUEST_LAPSED);
		requests->counts.lapsed++;
		oldest = next;
	}
	if (oldest)
		loop_arm(requests->loop, &requests->lease_timer,
			 oldest->heard_ns + REQUESTS_LEASE_NS);
}

static void begin_request(struct requests *requests, struct request_owner *owner,
			  struct request_bucket *bucket, const struct gate_line *line,
			  int64_t at_ns)
{
	struct gate_request *request = memory_alloc(1, sizeof(*request) + line->id_length);

	request->owner = owner;
	request->heard_ns = at_ns;
	request->id_length = line->id_length;
	memcpy(request->id, line->id, line->id_length);
	LIST_INSERT_HEAD(bucket, request, in_bucket);
	LIST_INSERT_HEAD(&owner->requests, request, in_owner);
	TAILQ_INSERT_TAIL(&requests->by_age, request, by_age);
	record_step(requests, request, REQUEST_BEGIN, at_ns);
	set_in_flight(requests, request->owner, requests->counts.in_flight + 1);
	if (!requests->lease_timer.armed)
		loop_arm(requests->loop, &requests->lease_timer, at_ns + REQUESTS_LEASE_NS);
}

static void renew_lease(struct requests *requests, struct gate_request *request, int64_t at_ns)
{
	request->heard_ns = at_ns;
	TAILQ_REMOVE(&requests->by_age, request, by_age);
	TAILQ_INSERT_TAIL(&requests->by_age, request, by_age);
}

static void add_token(struct requests *requests, struct gate_request *request, int64_t at_ns)
{
	bool is_first = !request->progress.tokens;

	record_step(requests, request, is_first ? REQUEST_FIRST : REQUEST_TOKEN, at_ns);
	if (is_first)
		record_latency(requests, request->owner, METRIC_TTFT, at_ns,
			       (double)(at_ns - request->progress.begin_ns));
}

static void end_request(struct requests *requests, struct gate_request *request, int64_t at_ns)
{
	const struct request_progress *progress = &request->progress;

	if (progress->is_discarded) {
		remove_request(requests, request, REQUEST_LAPSED);
		return;
	}
	record_latency(requests, request->owner, METRIC_REQUEST, at_ns,
		       (double)(at_ns - progress->begin_ns));
	if (progress->tokens > 1)
		record_latency(requests, request->owner, METRIC_TPOT, progress->last_ns,
			       request_progress_tpot_ns(progress));
	remove_request(requests, request, REQUEST_END);
}

/* A repeated `begin` or `whole` only renews the lease, and so does `whole` after a token. */
static bool is_news(const struct request_progress *progress, enum request_step step)
{
	return step == REQUEST_DISCARD ||
	       (step == REQUEST_WHOLE && !progress->is_whole && !progress->tokens);
}

enum step_outcome requests_step(struct requests *requests, struct request_owner *owner,
				const struct gate_line *line, int64_t at_ns)
{
	struct request_bucket *bucket = find_bucket(requests, owner, line);
	struct gate_request *request = find_request(bucket, owner, line);

	if (!request && line->step != REQUEST_BEGIN)
		return STEP_UNKNOWN_ID;
	if (!request && requests->counts.in_flight == LIMIT_GATE_REQUESTS)
		return STEP_OVER_LIMIT;
	if (!request) {
		begin_request(requests, owner, bucket, line, at_ns);
	} else if (line->step == REQUEST_END) {
		end_request(requests, request, at_ns);
	} else {
		renew_lease(requests, request, at_ns);
		if (line->step == REQUEST_FIRST || line->step == REQUEST_TOKEN)
			add_token(requests, request, at_ns);
		else if (is_news(&request->progress, line->step))
			record_step(requests, request, line->step, at_ns);
	}
	return STEP_ACCEPTED;
}

void requests_add_owner(struct requests *requests, struct request_owner *owner, pid_t pid)
{
	LIST_INIT(&owner->requests);
	owner->client = requests->governor ? governor_client_open(requests->governor, pid) : NULL;
}

void requests_remove_owner(struct requests *requests, struct request_owner *owner)
{
	for (struct gate_request *each = LIST_FIRST(&owner->requests), *next; each; each = next) {
		next = LIST_NEXT(each, in_owner);
		remove_request(requests, each, REQUEST_LAPSED);
	}
	if (requests->governor)
		governor_client_close(owner->client);
}

struct requests *requests_new(struct loop *loop, struct governor *governor, struct latency *latency,
			      const char *source)
{
	struct requests *requests = memory_alloc(1, sizeof(*requests));

	requests->loop = loop;
	requests->governor = governor;
	requests->latency = latency;
	requests->source = source;
	requests->splits_by_service = governor && strcmp(source, GATE_SOURCE) == 0;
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
