#include "monitor/serve_view.h"

#include <stdlib.h>

#include "control/admin/merge_latency.h"
#include "export/status/status_reader.h"
#include "node/process/identity.h"
#include "qos/admin.h"
#include "qos/status_server.h"
#include "snapshot/schema.h"

struct serve_view {
	struct status_reader *reader;
	struct source *identity, *latency;
	const char *reason;    /* why there is no snapshot of serve's */
	int64_t shown_time_ms; /* of the one that the last fill copied */
};

struct serve_view *serve_view_open(const struct source_context *context, struct source *latency)
{
	struct serve_view *view = memory_alloc(1, sizeof(*view));

	view->reader = status_reader_open(STATUS_SOCKET_PATH, context->events);
	view->identity = identity_source_open(context);
	view->latency = latency;
	return view;
}

void serve_view_close(struct serve_view *view)
{
	status_reader_close(view->reader);
	view->identity->close(view->identity);
	free(view);
}

/*
 * `serve` sends no command lines, so this adds those that /proc shows to this user. It also adds
 * the latency sources that only this program was given.
 */
static void add_own_data(struct serve_view *view, struct snapshot *draft,
			 const struct sample_request *request)
{
	struct snapshot *own = draft_new();

	own->time_ms = draft->time_ms;
	for_each(process, draft->processes, draft->process_count)
		ARENA_PUSH(own->arena, own->processes, own->process_count)->id = process->id;
	view->identity->fill(view->identity, own, request);
	for_each(process, draft->processes, draft->process_count) {
		const struct process *named = snapshot_process(own, process->id.pid);

		if (named)
			process->command = arena_text(draft->arena, named->command);
	}
	view->latency->fill(view->latency, own, request);
	merge_latency(draft, own, false);
	snapshot_release(own);
}

bool serve_view_fill(struct serve_view *view, struct snapshot *draft,
		     const struct sample_request *request)
{
	struct status_reading reading = status_reader_get(view->reader, request->timeout_ns);
	struct arena *arena = draft->arena;

	view->reason = reading.reason;
	if (!reading.snapshot)
		return false;
	schema_copy(&snapshot_schema, arena, draft, reading.snapshot);
	draft->arena = arena;
	snapshot_release(reading.snapshot);
	/* The reader has queued these, with those of the snapshots in between. */
	draft->events = NULL;
	draft->event_count = 0;
	for_each(process, draft->processes, draft->process_count)
		if (process->hold)
			process->hold->ours = false;
	/* A chart would show the newest samples twice. */
	if (draft->time_ms == view->shown_time_ms)
		for_each(series, draft->latency, draft->latency_count)
			series->recent = (struct latency_stats){ 0 };
	view->shown_time_ms = draft->time_ms;
	add_own_data(view, draft, request);
	return true;
}

void serve_view_mark_unknown(const struct serve_view *view, struct snapshot *draft)
{
	draft->governor = NULL;
	draft_set_source(draft, ADMIN_SOURCE, SOURCE_UNAVAILABLE, (struct opt_int){ 0 },
			 arena_format(draft->arena, "it, the holds and some roles are unknown: %s",
				      view->reason));
}
