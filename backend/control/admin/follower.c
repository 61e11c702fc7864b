#include "control/admin/follower.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/async_read.h"
#include "control/admin/governor_lock.h"
#include "control/admin/merge_latency.h"
#include "snapshot/events.h"
#include "snapshot/schema.h"

#define TIMEOUT_NS (3 * NS_PER_S)

/* The state of the worker thread: one request and its outcome. */
struct follower_call {
	struct admin_request request;
	const struct snapshot *reply;
	struct error error;
};

struct follower {
	struct source source;
	const struct source_context *context;
	struct async_read read;
	struct follower_call *call;
	struct governor_owner owner;
	const struct snapshot *reply; /* the latest one, or NULL */
	struct error failure;	      /* why there is no reply */
	int64_t shown_time_ms;	      /* the time of the reply that the last snapshot showed */
	pthread_mutex_t lock;	      /* guards `next` between the main thread and the sampler */
	struct admin_request next;
};

static void run_call(void *state)
{
	struct follower_call *call = state;

	call->reply = admin_client_send(&call->request, TIMEOUT_NS, &call->error);
}

static void release_call(void *state)
{
	snapshot_release(((struct follower_call *)state)->reply);
	free(state);
}

static void report_switch(const struct follower *follower, const struct follower_call *call)
{
	const char *word = call->request.verb == ADMIN_ON ? "on" : "off";

	if (call->reply)
		events_add(follower->context->events, EVENT_INFO, "governor", call->request.pid,
			   "turned %s the governor of %s", word, follower->owner.title);
	else
		events_add(follower->context->events, EVENT_ERROR, "failed", call->request.pid,
			   "cannot turn the governor %s: %s", word, call->error.text);
}

static void collect_call(void *owner)
{
	struct follower *follower = owner;
	struct follower_call *call = follower->call;

	if (call->request.verb != ADMIN_STATUS)
		report_switch(follower, call);
	/* A failed on or off keeps the last status, so that the governor is not shown as
	 * unreachable. */
	if (call->request.verb != ADMIN_STATUS && !call->reply)
		return;
	snapshot_release(follower->reply);
	follower->reply = call->reply;
	follower->failure = call->error;
	call->reply = NULL;
}

/* Sends the queued on or off, or else asks for the status, unless a call is still running. */
static void begin_call(struct follower *follower, const struct sample_request *sample,
		       bool has_owner)
{
	if (!async_read_is_due(&follower->read, sample->now_ns, 0))
		return;
	pthread_mutex_lock(&follower->lock);
	follower->call->request = follower->next;
	follower->next = (struct admin_request){ .verb = ADMIN_STATUS };
	pthread_mutex_unlock(&follower->lock);
	if (has_owner || follower->call->request.verb != ADMIN_STATUS)
		async_read_begin(&follower->read, sample->now_ns, sample->timeout_ns);
}

static void show_reply(struct follower *follower, struct snapshot *draft,
		       const struct sample_request *sample)
{
	const struct snapshot *reply = follower->reply;

	schema_copy(&governor_schema, draft->arena, draft->governor, reply->governor);
	merge_latency(draft, reply, reply->time_ms == follower->shown_time_ms);
	/* A governor of a release without services reports none. */
	if (reply->service_count)
		merge_services(draft, reply);
	follower->shown_time_ms = reply->time_ms;
	draft_set_source(draft, ADMIN_SOURCE, SOURCE_OK,
			 async_read_age_ms(&follower->read, sample->now_ns),
			 arena_format(draft->arena, "run by %s", follower->owner.title));
}

static void show_no_reply(const struct follower *follower, struct snapshot *draft)
{
	const char *alarm =
		follower->failure.text[0] ? arena_text(draft->arena, follower->failure.text) : NULL;

	*draft->governor = (struct governor_status){
		.policy = "unknown",
		.state = GOVERNOR_WAITING,
		.reason = arena_format(draft->arena, "no answer from %s", follower->owner.title),
		.alarm = alarm,
		.pid = follower->owner.pid,
	};
	draft_set_source(draft, ADMIN_SOURCE, SOURCE_STALE, (struct opt_int){ 0 },
			 alarm ? alarm : draft->governor->reason);
}

static void fill_snapshot(struct source *source, struct snapshot *draft,
			  const struct sample_request *sample)
{
	struct follower *follower = CONTAINER_OF(source, struct follower, source);
	struct governor_owner owner = governor_lock_find_owner();

	if (owner.pid == getpid())
		owner.pid = 0;
	if (owner.pid != follower->owner.pid) {
		if (follower->owner.pid)
			events_add(follower->context->events, EVENT_WARNING, "governor", 0,
				   "%s no longer runs the governor", follower->owner.title);
		follower->owner = owner;
		follower->failure = (struct error){ 0 };
	}
	begin_call(follower, sample, owner.pid != 0);
	if (!owner.pid)
		return;
	draft->governor = arena_alloc(draft->arena, sizeof(*draft->governor));
	if (follower->reply && follower->reply->governor->pid == owner.pid)
		show_reply(follower, draft, sample);
	else
		show_no_reply(follower, draft);
}

static void close_follower(struct source *source)
{
	struct follower *follower = CONTAINER_OF(source, struct follower, source);

	async_read_close(&follower->read);
	snapshot_release(follower->reply);
	pthread_mutex_destroy(&follower->lock);
	free(follower);
}

struct source *follower_open(const struct source_context *context)
{
	static const struct async_read_ops ops = {
		.thread_name = "follower",
		.run = run_call,
		.collect = collect_call,
		.release = release_call,
	};
	struct follower *follower = memory_alloc(1, sizeof(*follower));

	follower->source = (struct source){ fill_snapshot, close_follower };
	follower->context = context;
	follower->call = memory_alloc(1, sizeof(*follower->call));
	async_read_init(&follower->read, &ops, follower->call, follower);
	pthread_mutex_init(&follower->lock, NULL);
	return &follower->source;
}

void follower_forward(struct source *source, const struct admin_request *request)
{
	struct follower *follower = CONTAINER_OF(source, struct follower, source);

	pthread_mutex_lock(&follower->lock);
	follower->next = *request;
	pthread_mutex_unlock(&follower->lock);
	events_wake(follower->context->events);
}
