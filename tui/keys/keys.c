#include "keys/keys.h"

#include "keys/browse_keys.h"
#include "keys/governor_key.h"
#include "keys/gpu_filter_keys.h"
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

const struct key_binding keys[] = {
	{ .codes = { 's' },
	  .names = "s",
	  .help = "Suspend or resume the selected job, or the tagged ones. Asks first if it "
		  "has no role or someone else holds it; never suspends an online one",
	  .run = hold_keys_toggle_job,
	  .label = hold_keys_toggle_label,
	  .priority = 9,
	  .flags = BINDING_NO_REPEAT },
	{ .codes = { 'S' },
	  .names = "S",
	  .help = "The same for one process, and not its whole job",
	  .run = hold_keys_toggle_process,
	  .flags = BINDING_NO_REPEAT },
	{ .codes = { 'e' },
	  .names = "e",
	  .help = "Extend the hold: its countdown starts again",
	  .run = hold_keys_extend,
	  .label = hold_keys_extend_label,
	  .priority = 7,
	  .flags = BINDING_NO_REPEAT },
	{ .codes = { 'R' },
	  .names = "R",
	  .help = "Resume every job",
	  .run = hold_keys_resume_all,
	  .label = hold_keys_resume_all_label,
	  .priority = 2,
	  .flags = BINDING_NO_REPEAT },
	{ .codes = { 'o' },
	  .names = "o",
	  .help = "Set the role: offline, online or none",
	  .run = hold_keys_choose_role,
	  .label = hold_keys_role_label,
	  .priority = 4 },
	{ .codes = { 'g' },
	  .names = "g",
	  .help = "Turn the governor on or off: it suspends and resumes offline jobs by itself",
	  .run = governor_key_toggle,
	  .label = governor_key_label,
	  .priority = 4,
	  .flags = BINDING_NO_REPEAT },
	{ .codes = { INPUT_ENTER },
	  .names = "Enter",
	  .help = "Open a process, a queue's MQD, a GPU's runlist or the jobs beside a service; "
		  "unfold a job or a card",
	  .run = browse_enter,
	  .label = browse_enter_label,
	  .priority = 6 },
	{ .codes = { INPUT_ESCAPE },
	  .names = "Esc",
	  .help = "Clear the filter, go back, or clear the tags",
	  .run = browse_back,
	  .label = browse_back_label,
	  .priority = 7 },
	{ .codes = { INPUT_TAB, INPUT_BACK_TAB },
	  .names = "Tab",
	  .help = "Go to the next view: Processes, Queues, Hardware, "
		  "RDMA, Latency, Events. In a process, to the other list; in an MQD, to the next "
		  "XCC",
	  .run = browse_next_view,
	  .label = browse_next_view_label,
	  .priority = 5 },
	{ .codes = { '1', '2', '3', '4', '5', '6' },
	  .names = "1 2 3 4 5 6",
	  .help = "Open that view",
	  .run = browse_open_numbered_view },
	{ .codes = { INPUT_UP, INPUT_DOWN, 'k', 'j' },
	  .names = "Up Down k j",
	  .help = "Select a row",
	  .run = browse_move },
	{ .codes = { INPUT_PAGE_UP, INPUT_PAGE_DOWN },
	  .names = "PgUp PgDn",
	  .help = "Move by a page",
	  .run = browse_move },
	{ .codes = { INPUT_HOME, INPUT_END },
	  .names = "Home End",
	  .help = "Go to the first or last row",
	  .run = browse_move },
	{ .codes = { INPUT_RIGHT, '+', INPUT_LEFT, '-' },
	  .names = "Right Left",
	  .help = "Unfold or fold a job or a card; "
		  "also + and -",
	  .run = browse_fold },
	{ .codes = { '/', INPUT_F3 },
	  .names = "/ F3",
	  .help = "Filter the list as you type; Enter keeps the filter",
	  .run = browse_filter,
	  .label = browse_filter_label,
	  .priority = 5 },
	{ .codes = { 'f' },
	  .names = "f",
	  .help = "Filter by GPU: type numbers such as 3 or 0-3,6",
	  .run = gpu_filter_prompt,
	  .label = gpu_filter_label,
	  .priority = 2 },
	{ .codes = { 'w' },
	  .names = "w",
	  .help = "Show who else is on the GPUs of the selected service or job",
	  .run = gpu_filter_show_neighbours,
	  .label = gpu_filter_neighbours_label,
	  .priority = 6 },
	{ .codes = { INPUT_F6, '>' },
	  .names = "F6 >",
	  .help = "Sort by a column; the same one again reverses the order",
	  .run = browse_sort,
	  .label = browse_sort_label,
	  .priority = 3 },
	{ .codes = { ' ' },
	  .names = "Space",
	  .help = "Tag or untag a row, for s, S, e and o to act on several",
	  .run = browse_tag,
	  .label = browse_tag_label,
	  .priority = 0 },
	{ .codes = { 'm' },
	  .names = "m",
	  .help = "Chart the next latency metric",
	  .run = browse_next_metric,
	  .label = browse_next_metric_label,
	  .priority = 1 },
	{ .codes = { 'c' },
	  .names = "c",
	  .help = "Show the RDMA ports in full, with all their counters",
	  .run = browse_ports,
	  .label = browse_ports_label,
	  .priority = 6 },
	{ .codes = { 'L' },
	  .names = "L",
	  .help = "Add a latency source: a metrics URL, or a file or FIFO of latencies",
	  .run = latency_key_prompt,
	  .label = latency_key_label,
	  .priority = 3 },
	{ .codes = { 'i' },
	  .names = "i",
	  .help = "Show every source of data, with what is wrong and the fix",
	  .run = browse_sources,
	  .label = browse_sources_label,
	  .priority = 1 },
	{ .codes = { 'p' },
	  .names = "p",
	  .help = "Pause or play a recording",
	  .run = replay_pause,
	  .label = replay_pause_label,
	  .priority = 9 },
	{ .codes = { '.', ',' },
	  .names = ". ,",
	  .help = "Step to a recording's next snapshot, or the one before",
	  .run = replay_step,
	  .label = replay_step_label,
	  .priority = 6 },
	{ .codes = { ']', '[', '}', '{' },
	  .names = "] [ } {",
	  .help = "Skip on or back by a minute, or by 15",
	  .run = replay_skip,
	  .label = replay_skip_label,
	  .priority = 6 },
	{ .codes = { 'n', 'N' },
	  .names = "n N",
	  .help = "Go to a recording's next event, or the one before",
	  .run = replay_next_event,
	  .label = replay_next_event_label,
	  .priority = 6 },
	{ .codes = { 't' },
	  .names = "t",
	  .help = "Go to a time in a recording",
	  .run = replay_go_to,
	  .label = replay_go_to_label,
	  .priority = 6 },
	{ .codes = { INPUT_CLICK, INPUT_WHEEL_UP, INPUT_WHEEL_DOWN },
	  .names = "Mouse",
	  .help = "Click a row, a heading, a choice, a view's name or the key bar; the wheel moves",
	  .run = browse_move },
	{ .codes = { INPUT_CONTROL_L },
	  .names = "Ctrl-L",
	  .help = "Redraw the screen",
	  .run = request_repaint },
	{ .codes = { '?', INPUT_F1, 'h' },
	  .names = "? F1 h",
	  .help = "Show this help",
	  .run = browse_help,
	  .label = browse_help_label,
	  .priority = 8 },
	{ .codes = { 'q', INPUT_F10 },
	  .names = "q F10",
	  .help = "Quit, and end this console's holds",
	  .run = request_quit,
	  .label = get_quit_label,
	  .priority = 8,
	  .flags = BINDING_BEFORE_SNAPSHOT },
	{ .codes = { 'Q' },
	  .names = "Q",
	  .help = "Quit, and leave this console's holds until their deadlines",
	  .run = hold_keys_leave_and_quit },
};

const size_t key_binding_count = ARRAY_SIZE(keys);

const struct key_binding *keys_find(int code)
{
	for_each(key, keys, key_binding_count)
		for_each(known, key->codes, ARRAY_SIZE(key->codes))
			if (code && *known == code)
				return key;
	return NULL;
}
