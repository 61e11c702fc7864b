#include "keys/governor_key.h"

void governor_key_toggle(struct console *console, struct input_event input)
{
	struct action action = {
		.kind = rows_active_governor(console->snapshot) ? ACTION_GOVERNOR_OFF
								: ACTION_GOVERNOR_ON,
	};

	(void)input;
	if (!console_check_can_act(console))
		return;
	console->backend.act(console->backend.context, &action);
	console->awaits_outcome = true;
}

const char *governor_key_label(const struct console *console)
{
	if (!console_can_act(console) || !console->snapshot)
		return NULL;
	return rows_active_governor(console->snapshot) ? "Manual" : "Govern";
}
