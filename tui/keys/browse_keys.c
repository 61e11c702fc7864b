#include "keys/browse_keys.h"

#include "qos/memory.h"
#include "qos/text.h"
#include "tables/format.h"

#define WHEEL_ROWS 3

static int count_rows_to_move(const struct list *list, int key)
{
	switch (key) {
	case INPUT_UP:
	case 'k':
		return -1;
	case INPUT_WHEEL_UP:
		return -WHEEL_ROWS;
	case INPUT_WHEEL_DOWN:
		return WHEEL_ROWS;
	case INPUT_PAGE_UP:
		return -list_page_rows(list);
	case INPUT_PAGE_DOWN:
		return list_page_rows(list);
	case INPUT_HOME:
		return -(int)list->count - list->cursor;
	case INPUT_END:
		return (int)list->count;
	default:
		return 1;
	}
}

void browse_move(struct console *console, struct input_event input)
{
	struct list *list = console_list(console);

	if (list && input.key == INPUT_CLICK)
		list_click(list, input.x, input.y);
	else if (list)
		list_move(list, count_rows_to_move(list, input.key));
}

void browse_fold(struct console *console, struct input_event input)
{
	if (console_list(console))
		list_set_unfolded(console_list(console),
				  input.key == INPUT_RIGHT || input.key == '+');
}

void browse_toggle_group(struct console *console, void *state)
{
	struct list *list = console_view(console)->list(state);

	list_set_unfolded(list, !list_selected(list)->is_unfolded);
}

void browse_enter(struct console *console, struct input_event input)
{
	(void)input;
	if (browse_enter_label(console))
		console_view(console)->enter(console, console_view_state(console));
}

const char *browse_enter_label(const struct console *console)
{
	const struct view *view = console_view(console);

	return view->enter ? view->enter_label(console_view_state(console)) : NULL;
}

void browse_back(struct console *console, struct input_event input)
{
	struct list *list = console_list(console);

	(void)input;
	if (list && list->filter[0])
		list_set_filter(list, "");
	else if (console->view_depth)
		console_go_back(console);
	else if (list)
		list_clear_tags(list);
}

const char *browse_back_label(const struct console *console)
{
	const struct list *list = console_list(console);

	if (list && list->filter[0])
		return "Unfilter";
	if (console->view_depth)
		return "Back";
	return list && list_tagged_count(list) ? "Untag" : NULL;
}

static enum view_id find_next_view(const struct console *console, bool backwards)
{
	enum view_id id = console->view_stack[0];

	do
		id = (id + (backwards ? VIEW_COUNT - 1 : 1)) % VIEW_COUNT;
	while (!console->views[id]->is_on_tab);
	return id;
}

void browse_next_view(struct console *console, struct input_event input)
{
	if (console_view(console)->switch_list)
		console_view(console)->switch_list(console_view_state(console));
	else
		console_open_view(console, find_next_view(console, input.key == INPUT_BACK_TAB));
}

void browse_open_numbered_view(struct console *console, struct input_event input)
{
	console_open_view(console, (enum view_id)(input.key - '1'));
}

const char *browse_next_view_label(const struct console *console)
{
	if (console_view(console)->switch_label)
		return console_view(console)->switch_label(console_view_state(console));
	if (console_view(console)->switch_list)
		return "Other list";
	return find_next_view(console, false) != console->view_stack[0] ? "View" : NULL;
}

static bool has_table(const struct console *console)
{
	return console_list(console) && !console_list(console)->is_text;
}

/* This runs after every edit too, so the list is filtered as the operator types. */
static void handle_filter_result(struct console *console, enum prompt_outcome outcome)
{
	list_set_filter(console_list(console),
			outcome == PROMPT_CANCELLED ? "" : console->prompt.text);
}

void browse_filter(struct console *console, struct input_event input)
{
	(void)input;
	if (!console_list(console))
		return;
	prompt_open(&console->prompt, PROMPT_TEXT, "Filter:");
	text_format(console->prompt.text, sizeof(console->prompt.text), "%s",
		    console_list(console)->filter);
	console->on_prompt_result = handle_filter_result;
}

const char *browse_filter_label(const struct console *console)
{
	return console_list(console) ? "Filter" : NULL;
}

static void handle_sort_result(struct console *console, enum prompt_outcome outcome)
{
	struct list *list = console_list(console);

	if (outcome == PROMPT_ACCEPTED)
		list_sort_by(list, &list->table->columns[console->prompt.choice]);
}

void browse_sort(struct console *console, struct input_event input)
{
	const struct list *list = console_list(console);
	struct prompt *prompt = &console->prompt;

	(void)input;
	if (!has_table(console))
		return;
	prompt_open(prompt, PROMPT_CHOICE, "Sort by");
	prompt->is_harmless = true;
	for_each(column, list->table->columns, list->table->count) {
		if (column == list->sort)
			prompt->choice = prompt->choice_count;
		prompt->choices[prompt->choice_count++] = column->title;
	}
	console->on_prompt_result = handle_sort_result;
}

const char *browse_sort_label(const struct console *console)
{
	return has_table(console) ? "Sort" : NULL;
}

void browse_tag(struct console *console, struct input_event input)
{
	(void)input;
	if (browse_tag_label(console)) {
		list_toggle_tag(console_list(console));
		list_move(console_list(console), 1);
	}
}

const char *browse_tag_label(const struct console *console)
{
	return console_view(console)->has_tags && console_target(console) ? "Tag" : NULL;
}

void browse_next_metric(struct console *console, struct input_event input)
{
	(void)input;
	console->chart_offset = (console->chart_offset + 1) % MAX(console->series_order.count, 1);
}

const char *browse_next_metric_label(const struct console *console)
{
	bool has_chart = console_view_id(console) == VIEW_PROCESSES ||
			 console_view_id(console) == VIEW_LATENCY;

	return has_chart && console->snapshot->latency_count > 1 ? "Metric" : NULL;
}

/* Opens the view, or closes it if it is on screen, so that one key does both. */
static void toggle_view(struct console *console, enum view_id id)
{
	if (console_view_id(console) == id)
		console_go_back(console);
	else
		console_open_view(console, id);
}

void browse_ports(struct console *console, struct input_event input)
{
	(void)input;
	toggle_view(console, VIEW_PORTS);
}

const char *browse_ports_label(const struct console *console)
{
	return console_view_id(console) == VIEW_RDMA ? "Counters" : NULL;
}

void browse_sources(struct console *console, struct input_event input)
{
	(void)input;
	toggle_view(console, VIEW_SOURCES);
}

const char *browse_sources_label(const struct console *console)
{
	const struct snapshot *snapshot = console->snapshot;

	for_each(source, snapshot->sources, snapshot->source_count)
		if (!console->view_depth && format_source_has_notice(snapshot, source))
			return "Sources";
	return NULL;
}

void browse_help(struct console *console, struct input_event input)
{
	(void)input;
	toggle_view(console, VIEW_HELP);
}

const char *browse_help_label(const struct console *console)
{
	return console_view_id(console) == VIEW_HELP ? NULL : "Help";
}
