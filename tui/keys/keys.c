#include "keys/keys.h"

#include "keys/browse_keys.h"
#include "keys/governor_key.h"
#include "keys/hold_keys.h"
#include "keys/latency_key.h"
#include "keys/replay_keys.h"
#include "qos/memory.h"

static void request_quit(struct console *console, struct input_event input)
{
	(void)input;
	console->has_quit = true;
}

static const char *get_quit_label(const struct console *console)
{
	(void)console;
	return "Quit";
}

static void request_repaint(struct console *console, struct input_event input)
{
	(void)input;
	console->wants_repaint = true;
}

// clang-format off
const struct key_binding keys[] = {
	{ { 's' }, "s", "Suspend or resume the selected job, or the tagged ones. Asks first if it "
	  "has no role or someone else holds it; never suspends an online one",
	  hold_keys_toggle_job, hold_keys_toggle_label, 9, BINDING_NO_REPEAT },
	{ { 'S' }, "S", "The same for one process, and not its whole job",
	  hold_keys_toggle_process, .flags = BINDING_NO_REPEAT },
	{ { 'e' }, "e", "Extend the hold: its countdown starts again",
	  hold_keys_extend, hold_keys_extend_label, 7, BINDING_NO_REPEAT },
	{ { 'R' }, "R", "Resume every job",
	  hold_keys_resume_all, hold_keys_resume_all_label, 2, BINDING_NO_REPEAT },
	{ { 'o' }, "o", "Set the role: offline, online or none",
	  hold_keys_choose_role, hold_keys_role_label, 4, 0 },
	{ { 'g' }, "g", "Turn the governor on or off: it suspends and resumes offline jobs by itself",
	  governor_key_toggle, governor_key_label, 4, BINDING_NO_REPEAT },
	{ { INPUT_ENTER }, "Enter", "Open a process, a queue's MQD or a GPU's runlist; unfold a "
	  "job or a card",
	  browse_enter, browse_enter_label, 6, 0 },
	{ { INPUT_ESCAPE }, "Esc", "Clear the filter, go back, or clear the tags",
	  browse_back, browse_back_label, 7, 0 },
	{ { INPUT_TAB, INPUT_BACK_TAB }, "Tab", "Go to the next view: Processes, Queues, Hardware, "
	  "RDMA, Latency, Events. In a process, to the other list; in an MQD, to the next XCC",
	  browse_next_view, browse_next_view_label, 5, 0 },
	{ { INPUT_UP, INPUT_DOWN }, "Up Down", "Select a row", .run = browse_move },
	{ { INPUT_PAGE_UP, INPUT_PAGE_DOWN }, "PgUp PgDn", "Move by a page", .run = browse_move },
	{ { INPUT_HOME, INPUT_END }, "Home End", "Go to the first or last row", .run = browse_move },
	{ { INPUT_RIGHT, '+', INPUT_LEFT, '-' }, "Right Left", "Unfold or fold a job or a card; "
	  "also + and -", .run = browse_fold },
	{ { '/', INPUT_F3 }, "/ F3", "Filter the list as you type; Enter keeps the filter",
	  browse_filter, browse_filter_label, 5, 0 },
	{ { INPUT_F6, '>' }, "F6 >", "Sort by a column; the same one again reverses the order",
	  browse_sort, browse_sort_label, 3, 0 },
	{ { ' ' }, "Space", "Tag or untag a row, for s, S, e and o to act on several",
	  browse_tag, browse_tag_label, 0, 0 },
	{ { 'm' }, "m", "Chart the next latency metric",
	  browse_next_metric, browse_next_metric_label, 1, 0 },
	{ { 'c' }, "c", "Show the RDMA ports in full, with all their counters",
	  browse_ports, browse_ports_label, 6, 0 },
	{ { 'L' }, "L", "Add a latency source: a metrics URL, or a file or FIFO of latencies",
	  latency_key_prompt, latency_key_label, 3, 0 },
	{ { 'i' }, "i", "Show every source of data, with what is wrong and the fix",
	  browse_sources, browse_sources_label, 1, 0 },
	{ { 'p' }, "p", "Pause or play a recording", replay_pause, replay_pause_label, 9, 0 },
	{ { '.', ',' }, ". ,", "Step to a recording's next snapshot, or the one before",
	  replay_step, replay_step_label, 6, 0 },
	{ { ']', '[', '}', '{' }, "] [ } {", "Skip on or back by a minute, or by 15",
	  replay_skip, replay_skip_label, 6, 0 },
	{ { 'n', 'N' }, "n N", "Go to a recording's next event, or the one before",
	  replay_next_event, replay_next_event_label, 6, 0 },
	{ { 't' }, "t", "Go to a time in a recording", replay_go_to, replay_go_to_label, 6, 0 },
	{ { INPUT_CLICK, INPUT_WHEEL_UP, INPUT_WHEEL_DOWN }, "Mouse",
	  "Click a row, a heading, a choice or the key bar; the wheel moves", .run = browse_move },
	{ { INPUT_CONTROL_L }, "Ctrl-L", "Redraw the screen", .run = request_repaint },
	{ { '?', INPUT_F1, 'h' }, "? F1 h", "Show this help",
	  browse_help, browse_help_label, 8, 0 },
	{ { 'q', INPUT_F10 }, "q F10", "Quit, and end this console's holds",
	  request_quit, get_quit_label, 8, BINDING_BEFORE_SNAPSHOT },
	{ { 'Q' }, "Q", "Quit, and leave this console's holds until their deadlines",
	  .run = hold_keys_leave_and_quit },
};
// clang-format on

const size_t key_binding_count = ARRAY_SIZE(keys);

const struct key_binding *keys_find(int code)
{
	for_each(key, keys, key_binding_count)
		for_each(known, key->codes, ARRAY_SIZE(key->codes))
			if (code && *known == code)
				return key;
	return NULL;
}
