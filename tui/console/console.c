#include "console/console.h"

#include <stdlib.h>

#include "qos/memory.h"
#include "qos/text.h"

/* A snapshot is overdue when it is this much later than the refresh time. */
#define LATE_SNAPSHOT_NS (5 * NS_PER_S)
/*
 * The same message is shown only once in this time, so that a key held down does not flood the
 * events.
 */
#define REPEAT_MESSAGE_MS 3000

struct console *console_new(const struct settings *settings, struct console_backend backend,
			    const struct view *const *views)
{
	struct console *console = memory_alloc(1, sizeof(*console));

	console->settings = settings;
	console->backend = backend;
	console->views = views;
	console->needs_redraw = true;
	history_init(&console->history, MAX(settings->refresh_ns / NS_PER_MS, MS_PER_S));
	for (size_t id = 0; id < VIEW_COUNT; id++)
		console->view_states[id] = console->views[id]->create();
	return console;
}

void console_free(struct console *console)
{
	for (size_t id = 0; id < VIEW_COUNT; id++)
		console->views[id]->destroy(console->view_states[id]);
	history_release(&console->history);
	rows_release(&console->rows);
	series_order_release(&console->series_order);
	snapshot_release(console->snapshot);
	free(console->pending_actions);
	free(console);
}

enum view_id console_view_id(const struct console *console)
{
	return console->view_stack[console->view_depth];
}

const struct view *console_view(const struct console *console)
{
	return console->views[console_view_id(console)];
}

void *console_view_state(const struct console *console)
{
	return console->view_states[console_view_id(console)];
}

struct list *console_list(const struct console *console)
{
	const struct view *view = console_view(console);

	return view->list ? view->list(console_view_state(console)) : NULL;
}

const struct process_row *console_target(const struct console *console)
{
	const struct view *view = console_view(console);

	return view->target ? view->target(console, console_view_state(console)) : NULL;
}

void console_update_view(struct console *console)
{
	if (console->snapshot && console_view(console)->update)
		console_view(console)->update(console, console_view_state(console));
	console->needs_redraw = true;
}

void console_open_view(struct console *console, enum view_id id)
{
	size_t depth = 0;

	while (!console->views[id]->is_on_tab && depth <= console->view_depth &&
	       console->view_stack[depth] != id)
		depth++;
	console->view_depth = depth;
	console->view_stack[depth] = id;
	if (!console->views[id]->is_on_tab) {
		console->views[id]->destroy(console->view_states[id]);
		console->view_states[id] = console->views[id]->create();
	}
	console_update_view(console);
}

void console_go_back(struct console *console)
{
	if (console->view_depth)
		console->view_depth--;
	console_update_view(console);
}

void console_add_event(struct console *console, enum event_level level, const char *format, ...)
{
	const struct event *last = history_event(&console->history, 0);
	char text[512];
	struct event event = { .level = level, .kind = "console", .text = text };
	va_list arguments;

	va_start(arguments, format);
	text_vformat(text, sizeof(text), format, arguments);
	va_end(arguments);
	event.time_ms = console->snapshot->time_ms + console->rows.age_ms;
	if (!last || !text_equal(last->text, text) ||
	    event.time_ms - last->time_ms >= REPEAT_MESSAGE_MS)
		history_add_event(&console->history, &event);
}

void console_set_snapshot(struct console *console, const struct snapshot *snapshot)
{
	snapshot_release(console->snapshot);
	console->snapshot = snapshot;
	console->received_ns = console->now_ns;
	console->awaits_outcome &= !snapshot->event_count;
	rows_build(&console->rows, snapshot);
	/* The order stands still while the operator has chosen a series, so that it stays on top.
	 */
	if (console->series_order.count != snapshot->latency_count)
		console->chart_offset = 0;
	if (!console->chart_offset)
		series_order_update(&console->series_order, snapshot);
	history_add(&console->history, snapshot);
	console_update_view(console);
}

int64_t console_overdue_from_ns(const struct console *console)
{
	return console->received_ns + console->settings->refresh_ns + LATE_SNAPSHOT_NS;
}

bool console_snapshot_is_overdue(const struct console *console)
{
	return console->snapshot && !console->backend.player &&
	       console->now_ns >= console_overdue_from_ns(console);
}

bool console_wants_snapshot(const struct console *console)
{
	return !console->repeat.is_waiting;
}

bool console_can_act(const struct console *console)
{
	return !console->settings->readonly && !console->settings->root &&
	       !console->backend.player && !console->backend.lacks_root;
}

bool console_check_can_act(struct console *console)
{
	if (console->backend.player)
		console_add_event(console, EVENT_WARNING,
				  "read-only: this is a recording, not a node");
	else if (console->settings->root)
		console_add_event(console, EVENT_WARNING,
				  "read-only: --root shows a capture, not a node");
	else if (console->settings->readonly)
		console_add_event(console, EVENT_WARNING,
				  "read-only: start without --readonly to act");
	else if (console->backend.lacks_root)
		console_add_event(console, EVENT_WARNING,
				  "read-only: only root can act; start the console with sudo");
	console->pending_count = 0;
	return console_can_act(console);
}

struct queue_row_context console_queue_context(const struct console *console)
{
	return (struct queue_row_context){ .snapshot = console->snapshot,
					   .history = &console->history,
					   .ascii = console->settings->ascii };
}

void console_inspect_queue(struct console *console, const struct queue_row *row)
{
	console->inspected = row->process->id;
	console->inspected_queue = queue_rows_key(row->process, row->queue);
	console_open_view(console, VIEW_MQD);
}

const struct queue *console_inspected_queue(const struct console *console)
{
	const struct process_row *row = rows_find(&console->rows, console->inspected);

	if (row)
		for_each(queue, row->process->queues, row->process->queue_count)
			if (queue_rows_key(row->process, queue) == console->inspected_queue)
				return queue;
	return NULL;
}
