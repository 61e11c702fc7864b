#include "control/admin/follower.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "control/admin/governor_lock.h"
#include "control/admin/merge_latency.h"
#include "snapshot/events.h"
#include "snapshot/reading.h"
#include "snapshot/schema.h"

#define PATIENCE_NS (3 * NS_PER_S)

/* The worker's. */
struct call {
	struct steering_request request;
	const struct snapshot *answer;
	struct error error;
};

struct mirror {
	struct source source;
	const struct source_context *context;
	struct reading reading;
	struct call *call;
	struct seat_owner owner;
	const struct snapshot *answer;
	struct error silence; /* why there is none */
	int64_t shown_time_ms;
	pthread_mutex_t lock;
	struct steering_request next;
};

static void run_call(void *state)
{
	struct call *call = state;

	call->answer = request_send(&call->request, PATIENCE_NS, &call->error);
}

static void release_call(void *state)
{
	snapshot_release(((struct call *)state)->answer);
	free(state);
}

static void report(const struct mirror *mirror, const struct call *call)
{
	const char *word = call->request.verb == STEERING_ON ? "on" : "off";

	if (call->answer)
		events_add(mirror->context->events, EVENT_INFO, "governor", call->request.pid,
			   "turned %s the governor of %s", word, mirror->owner.title);
	else
		events_add(mirror->context->events, EVENT_ERROR, "failed", call->request.pid,
			   "cannot turn the governor %s: %s", word, call->error.text);
}

static void adopt(struct source *source)
{
	struct mirror *mirror = CONTAINER_OF(source, struct mirror, source);
	struct call *call = mirror->call;

	if (call->request.verb != STEERING_STATUS)
		report(mirror, call);
	/* A refusal is no silence. */
	if (call->request.verb != STEERING_STATUS && !call->answer)
		return;
	snapshot_release(mirror->answer);
	mirror->answer = call->answer;
	mirror->silence = call->error;
	call->answer = NULL;
}

static void ask(struct mirror *mirror, const struct round *round, bool is_foreign)
{
	if (!reading_is_due(&mirror->reading, round, 0))
		return;
	pthread_mutex_lock(&mirror->lock);
	mirror->call->request = mirror->next;
	mirror->next = (struct steering_request){ .verb = STEERING_STATUS };
	pthread_mutex_unlock(&mirror->lock);
	if (is_foreign || mirror->call->request.verb != STEERING_STATUS)
		reading_begin(&mirror->reading, round);
}

static void show_answer(struct mirror *mirror, struct snapshot *draft, const struct round *round)
{
	const struct snapshot *answer = mirror->answer;

	schema_copy(&governor_schema, draft->arena, draft->governor, answer->governor);
	digest_merge(draft, answer, answer->time_ms == mirror->shown_time_ms);
	mirror->shown_time_ms = answer->time_ms;
	draft_set_source(draft, STEERING_SOURCE, SOURCE_OK, reading_age_ms(&mirror->reading, round),
			 arena_format(draft->arena, "run by %s", mirror->owner.title));
}

static void show_silence(const struct mirror *mirror, struct snapshot *draft)
{
	const char *alarm =
		mirror->silence.text[0] ? arena_text(draft->arena, mirror->silence.text) : NULL;

	*draft->governor = (struct governor_status){
		.policy = "unknown",
		.state = GOVERNOR_WAITING,
		.reason = arena_format(draft->arena, "no answer from %s", mirror->owner.title),
		.alarm = alarm,
		.pid = mirror->owner.pid,
	};
	draft_set_source(draft, STEERING_SOURCE, SOURCE_STALE, (struct opt_int){ 0 },
			 alarm ? alarm : draft->governor->reason);
}

static void fill(struct source *source, struct snapshot *draft, const struct round *round)
{
	struct mirror *mirror = CONTAINER_OF(source, struct mirror, source);
	struct seat_owner owner = seat_find_owner();

	if (owner.pid == getpid())
		owner.pid = 0;
	if (owner.pid != mirror->owner.pid) {
		if (mirror->owner.pid)
			events_add(mirror->context->events, EVENT_WARNING, "governor", 0,
				   "%s no longer runs the governor", mirror->owner.title);
		mirror->owner = owner;
		mirror->silence = (struct error){ 0 };
	}
	ask(mirror, round, owner.pid != 0);
	if (!owner.pid)
		return;
	draft->governor = arena_alloc(draft->arena, sizeof(*draft->governor));
	if (mirror->answer && mirror->answer->governor->pid == owner.pid)
		show_answer(mirror, draft, round);
	else
		show_silence(mirror, draft);
}

static void close_mirror(struct source *source)
{
	struct mirror *mirror = CONTAINER_OF(source, struct mirror, source);

	worker_abandon(mirror->reading.worker);
	snapshot_release(mirror->answer);
	pthread_mutex_destroy(&mirror->lock);
	free(mirror);
}

struct source *mirror_open(const struct source_context *context)
{
	struct mirror *mirror = memory_alloc(1, sizeof(*mirror));

	mirror->source = (struct source){ fill, close_mirror };
	mirror->context = context;
	mirror->call = memory_alloc(1, sizeof(*mirror->call));
	mirror->reading = (struct reading){
		.worker = worker_new("steering", run_call, release_call, mirror->call),
		.adopt = adopt,
		.source = &mirror->source,
	};
	pthread_mutex_init(&mirror->lock, NULL);
	return &mirror->source;
}

void mirror_forward(struct source *source, const struct steering_request *request)
{
	struct mirror *mirror = CONTAINER_OF(source, struct mirror, source);

	pthread_mutex_lock(&mirror->lock);
	mirror->next = *request;
	pthread_mutex_unlock(&mirror->lock);
	events_wake(mirror->context->events);
}
