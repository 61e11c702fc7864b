#include "tools/oneshot/outcome.h"

#include <sys/utsname.h>

#include "qos/clock.h"
#include "qos/text.h"
#include "snapshot/schema.h"

#define OUTCOME_SCHEMA 1

static const struct schema_field process_fields[] = {
	FIELD(struct process_outcome, pid),	FIELD(struct process_outcome, name),
	FIELD(struct process_outcome, user),	FIELD(struct process_outcome, job),
	FIELD(struct process_outcome, outcome), FIELD(struct process_outcome, limit_ms),
};
static const struct schema process_outcome_schema = SCHEMA(struct process_outcome, process_fields);

static const struct schema_field outcome_fields[] = {
	FIELD(struct command_outcome, schema),
	FIELD(struct command_outcome, host),
	FIELD(struct command_outcome, simulated),
	FIELD(struct command_outcome, dry_run),
	FIELD(struct command_outcome, ok),
	FIELD(struct command_outcome, status),
	FIELD(struct command_outcome, error),
	FIELD_ARRAY(FIELD_LIST, struct command_outcome, processes, process_count,
		    process_outcome_schema),
	FIELD_ARRAY(FIELD_LIST, struct command_outcome, events, event_count, event_schema),
};
static const struct schema outcome_schema = SCHEMA(struct command_outcome, outcome_fields);

void outcome_add_process(struct command_outcome *outcome, const struct process *process,
			 const char *word, int64_t limit_ns)
{
	struct arena *arena = &outcome->arena;

	for_each(known, outcome->processes, outcome->process_count)
		if (known->pid == process->id.pid)
			return;
	*ARENA_PUSH(arena, outcome->processes, outcome->process_count) = (struct process_outcome){
		.pid = process->id.pid,
		.name = arena_text(arena, process->name),
		.user = arena_text(arena, process->user),
		.job = arena_text(arena, process->job),
		.outcome = word,
		.limit_ms = { limit_ns != TIME_NEVER, limit_ns / NS_PER_MS },
	};
}

void outcome_add_event(struct command_outcome *outcome, const struct event *event)
{
	struct event *copy = ARENA_PUSH(&outcome->arena, outcome->events, outcome->event_count);

	schema_copy(&event_schema, &outcome->arena, copy, event);
	if (event->level == EVENT_ERROR && !outcome->error)
		outcome->error = copy->text;
}

void outcome_add_resumed(struct command_outcome *outcome, const struct snapshot *snapshot)
{
	for_each(event, outcome->events, outcome->event_count) {
		const struct process *process =
			event->pid.known ? snapshot_process(snapshot, (pid_t)event->pid.value)
					 : NULL;

		if (process && text_equal(event->kind, "failed"))
			outcome_add_process(outcome, process, "failed", TIME_NEVER);
		if (process &&
		    (text_equal(event->kind, "resumed") || text_equal(event->kind, "repaired")))
			outcome_add_process(outcome, process, "resumed", TIME_NEVER);
	}
}

char *outcome_to_json(struct command_outcome *outcome, int status, const struct error *error)
{
	struct utsname system;

	outcome->schema = OUTCOME_SCHEMA;
	outcome->status = status;
	outcome->ok = status == STATUS_DONE;
	if (!outcome->host && uname(&system) == 0)
		outcome->host = arena_text(&outcome->arena, system.nodename);
	if (!outcome->ok && !outcome->error && error->text[0])
		outcome->error = arena_text(&outcome->arena, error->text);
	return schema_to_json(&outcome_schema, outcome, false);
}
