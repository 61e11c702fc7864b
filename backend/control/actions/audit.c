#include "control/actions/audit.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/syslog.h"
#include "qos/text.h"
#include "snapshot/events.h"

/* Goes by the environment, since a lookup can hang. Only root's word is taken for it. */
void journal_init(struct journal *journal, const struct source_context *context)
{
	const char *name = getenv(getuid() ? "USER" : "SUDO_USER");

	*journal = (struct journal){ .context = context };
	if (name && name[0] && !(getuid() && context->is_live))
		text_format(journal->who, sizeof(journal->who), "%s", name);
	else if (getuid())
		text_format(journal->who, sizeof(journal->who), "uid %u", getuid());
	else
		text_format(journal->who, sizeof(journal->who), "root");
}

void journal_log(const struct journal *journal, enum event_level level, const char *text)
{
	static const int priorities[] = { LOG_NOTICE, LOG_WARNING, LOG_ERR };

	if (journal->context->is_live)
		logger_send(priorities[level], "%s (uid %u, %s): %s", journal->who, getuid(),
			    journal->context->mode == MONITOR_CONSOLE ? "console" : "command",
			    text);
}

void journal_note(struct journal *journal, enum event_level level, const char *kind, pid_t pid,
		  const char *format, ...)
{
	const struct source_context *context = journal->context;
	char text[768];
	va_list arguments;

	va_start(arguments, format);
	text_vformat(text, sizeof(text), format, arguments);
	va_end(arguments);
	events_add(context->events, level, kind, pid, "%s", text);
	events_wake(context->events);
	journal_log(journal, level, text);
}

bool journal_fail(struct journal *journal, const char *verb, pid_t pid, const struct error *error)
{
	const char *kind = error->status == STATUS_REFUSED ? "refused" : "failed";

	if (journal->status != STATUS_FAILED)
		journal->status = error->status;
	if (pid)
		journal_note(journal, EVENT_ERROR, kind, pid, "cannot %s %d: %s", verb, pid,
			     error->text);
	else
		journal_note(journal, EVENT_ERROR, kind, 0, "cannot %s: %s", verb, error->text);
	return false;
}
