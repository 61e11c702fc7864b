#include "export/recording/final_snapshot.h"

#include <unistd.h>

#include "qos/memory.h"
#include "qos/text.h"
#include "snapshot/events.h"
#include "snapshot/schema.h"

/* Recordings of every release have these words, by which we know the line again. */
#define FINAL_REMARK "gputop-qos quit here; the figures are those of the snapshot before"

static void mark_as_final(struct snapshot *draft, const struct snapshot *last)
{
	draft_set_source(draft, "recording", SOURCE_OK,
			 known_int(MAX(draft->time_ms - last->time_ms, 0)), FINAL_REMARK);
}

static struct snapshot *copy_snapshot(const struct snapshot *snapshot)
{
	struct snapshot *copy = draft_new();
	struct arena *arena = copy->arena;

	schema_copy(&snapshot_schema, arena, copy, snapshot);
	copy->arena = arena;
	return copy;
}

/* A hold that another program also claims outlasts us, so it stays. */
static void end_hold_if_only_ours(struct process *process)
{
	if (!process->hold || !process->hold->ours || process->hold->claims > 1)
		return;
	process->hold = NULL;
	process->state = PROCESS_UNKNOWN;
	process->state_ms = (struct opt_int){ 0 };
}

static void end_our_holds(struct snapshot *draft, const struct process *member)
{
	for_each(process, draft->processes, draft->process_count)
		if (process_in_same_job(process, member))
			end_hold_if_only_ours(process);
}

/* Shows our governor as off. Its holds end without a "resumed" event, so they are ended here. */
static void end_our_governor(struct snapshot *draft)
{
	struct governor_status *governor = draft->governor;

	if (!governor || governor->pid != getpid())
		return;
	governor->state = GOVERNOR_OFF;
	governor->policy = "off";
	governor->reason = "gputop-qos quit";
	governor->acting = governor->alarm = NULL;
	governor->job_count = 0;
	for_each(process, draft->processes, draft->process_count)
		if (process->hold && text_equal(process->hold->kind, "governor"))
			end_hold_if_only_ours(process);
}

const struct snapshot *final_snapshot_build(const struct snapshot *last,
					    const struct source_context *context)
{
	struct snapshot *draft = copy_snapshot(last);

	draft->events = NULL;
	draft->event_count = 0;
	events_move_to(context->events, draft);
	if (!draft->event_count) {
		snapshot_release(draft);
		return NULL;
	}
	for_each(event, draft->events, draft->event_count) {
		const struct process *process = snapshot_process(draft, (pid_t)event->pid.value);

		if (process && text_equal(event->kind, "resumed"))
			end_our_holds(draft, process);
	}
	end_our_governor(draft);
	draft->time_ms = clock_wall_ms(context->clock);
	mark_as_final(draft, last);
	return draft;
}

bool final_snapshot_is_one(const struct snapshot *snapshot)
{
	const struct source_status *source = snapshot_source(snapshot, "recording");

	return source && text_equal(source->reason, FINAL_REMARK);
}

const struct snapshot *final_snapshot_restore(const struct snapshot *final,
					      const struct snapshot *last)
{
	struct snapshot *draft = copy_snapshot(last);

	draft->time_ms = final->time_ms;
	draft->events = NULL;
	draft->event_count = 0;
	for_each(event, final->events, final->event_count)
		schema_copy(&event_schema, draft->arena,
			    ARENA_PUSH(draft->arena, draft->events, draft->event_count), event);
	mark_as_final(draft, last);
	return draft;
}
