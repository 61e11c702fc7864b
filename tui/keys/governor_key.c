#include "keys/governor_key.h"

#include "keys/hold_keys.h"
#include "qos/text.h"

const struct governor_status *governing_status(const struct snapshot *snapshot)
{
	return snapshot->governor && snapshot->governor->state != GOVERNOR_OFF ? snapshot->governor
									       : NULL;
}

void governing_toggle(struct console *console, struct input input)
{
	struct action action = {
		.kind = governing_status(console->snapshot) ? ACTION_GOVERNOR_OFF
							    : ACTION_GOVERNOR_ON,
	};

	(void)input;
	if (!holds_may_act(console))
		return;
	console->backend.act(console->backend.context, &action);
	console->awaits_outcome = true;
}

const char *governing_label(const struct console *console)
{
	if (!holds_are_allowed(console) || !console->snapshot)
		return NULL;
	return governing_status(console->snapshot) ? "Manual" : "Govern";
}

struct phrase governing_describe_job(const struct governed_job *job)
{
	struct phrase phrase;

	text_format(phrase.text, sizeof(phrase.text), "%s: %s", words_known(job->title),
		    job->governed ? "governed" : "not governed");
	if (job->kept_percent.known)
		text_append(phrase.text, sizeof(phrase.text), ", kept %.0f%%",
			    job->kept_percent.value);
	if (job->reason)
		text_append(phrase.text, sizeof(phrase.text), "; %s", job->reason);
	return phrase;
}
