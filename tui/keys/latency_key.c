#include "keys/latency_key.h"

#include "qos/text.h"

static void handle_source_result(struct console *console, enum prompt_outcome outcome)
{
	if (outcome != PROMPT_ACCEPTED)
		return;
	struct action action = { .kind = ACTION_ADD_LATENCY,
				 .text = text_trim(console->prompt.text) };

	if (*action.text)
		console->backend.act(console->backend.context, &action);
}

void latency_key_prompt(struct console *console, struct input_event input)
{
	(void)input;
	if (console->settings->replay) {
		console_add_event(console, EVENT_WARNING, "a recording cannot take another source");
		return;
	}
	prompt_open(&console->prompt, PROMPT_TEXT, "Latency URL or file:");
	console->on_prompt_result = handle_source_result;
}

const char *latency_key_label(const struct console *console)
{
	bool is_wanted =
		!console->snapshot->latency_count || console_view_id(console) == VIEW_LATENCY;

	return is_wanted && !console->settings->replay ? "Add latency" : NULL;
}
