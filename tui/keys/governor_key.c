#include "keys/governor_key.h"

#include "keys/hold_keys.h"
#include "qos/text.h"

const struct governor_status *rows_active_governor(const struct snapshot *snapshot)
{
	return snapshot->governor && snapshot->governor->state != GOVERNOR_OFF ? snapshot->governor
									       : NULL;
}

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

struct phrase format_governed_job(const struct governed_job *job)
{
	struct phrase phrase;

	text_format(phrase.text, sizeof(phrase.text), "%s: %s", format_or_unknown(job->title),
		    job->governed ? "governed" : "not governed");
	if (job->kept_percent.known)
		text_append(phrase.text, sizeof(phrase.text), ", kept %.0f%%",
			    job->kept_percent.value);
	if (job->reason)
		text_append(phrase.text, sizeof(phrase.text), "; %s", job->reason);
	return phrase;
}
