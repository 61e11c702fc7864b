#include "export/history/history_writer.h"

#include <stdlib.h>

#include "export/history/line_queue.h"
#include "export/history/summarize.h"
#include "qos/text.h"
#include "qos/units.h"
#include "snapshot/events.h"

#define SUMMARY_MS (60 * MS_PER_S)
/* The first summary, and one in which a hold ended, are this short, so that `report` has them. */
#define PROMPT_SUMMARY_MS (2 * MS_PER_S)
/* If snapshots pause for this long beyond three refreshes, nothing is known about the pause. */
#define GAP_NS (15 * NS_PER_S)
/* The calendar has jumped if it differs from the monotonic clock by this much in one refresh. */
#define JUMP_MS (2 * MS_PER_S)
/*
 * Events are kept in bursts of this many, and one a second in the long run. Otherwise a job that
 * starts processes all day could push the earlier days out of the history.
 */
#define EVENT_BURST 10000
#define EVENT_COST_NS NS_PER_S

struct history_writer {
	struct source source;
	const struct source_context *context;
	struct line_queue *queue;
	struct line_queue_status status;

	const struct snapshot *last;
	int64_t last_ns, last_offset_ms; /* when it was added, and the calendar's lead then */
	struct summary summary;
	bool is_wanted_soon;

	/* When the events so far are paid off: those about processes, and all others. */
	int64_t paid_ns[2];
	size_t events_left_out;
};

static void write_summary(struct history_writer *writer, struct summary *summary)
{
	line_queue_add(writer->queue, summary_to_json(summary), summary->duration_ms);
	summary_clear(summary);
}

static void append_event(struct summary *summary, const struct event *event)
{
	schema_copy(&event_schema, &summary->arena,
		    ARENA_PUSH(&summary->arena, summary->events, summary->event_count), event);
}

static void finish_summary(struct history_writer *writer)
{
	struct summary *summary = &writer->summary;

	if (!summary->time_ms)
		return;
	if (writer->events_left_out) {
		struct event notice = {
			.time_ms = summary->time_ms,
			.level = EVENT_WARNING,
			.kind = "events-lost",
			.text = arena_format(&summary->arena,
					     "%zu more events came too fast for the history",
					     writer->events_left_out),
		};

		append_event(summary, &notice);
	}
	writer->events_left_out = 0;
	writer->is_wanted_soon = false;
	write_summary(writer, summary);
}

static bool is_about_process(const struct event *event)
{
	static const char *const kinds[] = { "memory-fault", "stalled",	       "recovered",
					     "off-runlist",  "qp-error",       "governed",
					     "ungoverned",   "governor-paused" };

	for_each(kind, kinds, ARRAY_SIZE(kinds))
		if (text_equal(event->kind, *kind))
			return true;
	return event_is_routine(event) || text_after(event->kind, "process-");
}

/* Any user can cause events about processes, so those cannot use up the allowance of the rest. */
static bool has_allowance(struct history_writer *writer, const struct event *event, int64_t now_ns)
{
	int64_t *paid_ns = &writer->paid_ns[is_about_process(event)];

	if (*paid_ns - now_ns >= EVENT_BURST * EVENT_COST_NS)
		return false;
	*paid_ns = MAX(*paid_ns, now_ns) + EVENT_COST_NS;
	return true;
}

/* Events get a line of their own at once, so that a crash loses none of those that led to it. */
static void write_events(struct history_writer *writer, const struct snapshot *snapshot,
			 int64_t now_ns)
{
	struct summary line = { .time_ms = snapshot->time_ms, .simulated = snapshot->simulated };

	for_each(event, snapshot->events, snapshot->event_count) {
		if (has_allowance(writer, event, now_ns))
			append_event(&line, event);
		else
			writer->events_left_out++;
	}
	if (line.event_count)
		write_summary(writer, &line);
}

static bool has_hold_ended(const struct snapshot *before, const struct snapshot *after)
{
	for_each(process, before->processes, before->process_count) {
		const struct process *later = snapshot_process(after, process->id.pid);

		if (process_is_held_by_hand(process) && !(later && process_is_held_by_hand(later)))
			return true;
	}
	return false;
}

/* Returns the time since the last snapshot. A gap or a jump ends the summary that came before. */
static struct snapshot_interval measure_interval(struct history_writer *writer,
						 const struct snapshot *snapshot, int64_t now_ns,
						 int64_t offset_ms)
{
	const struct source_context *context = writer->context;
	int64_t jump_ms = offset_ms - writer->last_offset_ms;

	if (!writer->last)
		return (struct snapshot_interval){ .after = snapshot };
	if (llabs(jump_ms) >= JUMP_MS) {
		finish_summary(writer);
		events_add(context->events, EVENT_WARNING, "clock-jump", 0,
			   "the clock jumped %s by %s; times before and after do not compare",
			   jump_ms > 0 ? "forward" : "back", units_stopwatch(llabs(jump_ms)).text);
	}
	if (now_ns - writer->last_ns > 3 * context->settings->refresh_ns + GAP_NS) {
		finish_summary(writer);
		return (struct snapshot_interval){ .after = snapshot };
	}
	return (struct snapshot_interval){ writer->last, snapshot,
					   now_ns / NS_PER_MS - writer->last_ns / NS_PER_MS };
}

static void advance_queue(struct history_writer *writer)
{
	bool was_failing = writer->status.failure != NULL;

	writer->status = line_queue_advance(writer->queue, 0);
	if (writer->status.failure && !was_failing)
		events_add(writer->context->events, EVENT_ERROR, "history-failed", 0, "%s",
			   writer->status.failure);
}

void history_writer_add(struct history_writer *writer, const struct snapshot *snapshot)
{
	const struct clock *clock = writer->context->clock;
	int64_t now_ns = clock_now_ns(clock), offset_ms = clock_wall_ms(clock) - now_ns / NS_PER_MS;
	struct snapshot_interval interval = measure_interval(writer, snapshot, now_ns, offset_ms);

	summarize_interval(&writer->summary, &interval);
	write_events(writer, snapshot, now_ns);
	writer->is_wanted_soon |= writer->last && has_hold_ended(writer->last, snapshot);
	if (!writer->last || writer->summary.duration_ms >=
				     (writer->is_wanted_soon ? PROMPT_SUMMARY_MS : SUMMARY_MS))
		finish_summary(writer);
	writer->is_wanted_soon |= !writer->last;
	snapshot_release(writer->last);
	writer->last = snapshot_retain(snapshot);
	writer->last_ns = now_ns;
	writer->last_offset_ms = offset_ms;
	advance_queue(writer);
}

static void report_status(struct source *source, struct snapshot *draft,
			  const struct sample_request *request)
{
	const struct history_writer *writer = CONTAINER_OF(source, struct history_writer, source);
	struct line_queue_status status = writer->status;
	const char *reason = status.failure;

	(void)request;
	if (status.lost)
		reason = arena_format(draft->arena, "%zu line%s lost%s%s", status.lost,
				      status.lost == 1 ? " was" : "s were", reason ? ": " : "",
				      reason ? reason : "");
	draft_set_source(draft, "history", status.failure ? SOURCE_STALE : SOURCE_OK,
			 (struct opt_int){ 0 }, reason);
}

struct history_writer *history_writer_open(const struct source_context *context)
{
	struct history_writer *writer = memory_alloc(1, sizeof(*writer));

	writer->source.fill = report_status;
	writer->context = context;
	writer->queue = line_queue_new(context->settings->history, context->settings->history_days);
	return writer;
}

struct source *history_writer_source(struct history_writer *writer)
{
	return &writer->source;
}

void history_writer_close(struct history_writer *writer)
{
	const struct source_context *context = writer->context;

	/* A `serve` that failed to start has no snapshot, and leaves the history alone. */
	if (writer->last) {
		struct snapshot *closing = draft_new();

		closing->time_ms = clock_wall_ms(context->clock);
		closing->simulated = writer->last->simulated;
		events_copy_to(context->events, closing);
		write_events(writer, closing, clock_now_ns(context->clock));
		snapshot_release(closing);
		finish_summary(writer);
	}
	line_queue_close(writer->queue);
	snapshot_release(writer->last);
	free(writer);
}
