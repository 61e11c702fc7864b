#include "control/actions/audit.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/syslog.h"
#include "qos/text.h"
#include "snapshot/events.h"

/* Goes by the environment, since a lookup can hang. Only root's word is taken for it. */
void audit_init(struct audit *audit, const struct source_context *context)
{
	const char *name = getenv(getuid() ? "USER" : "SUDO_USER");

	*audit = (struct audit){ .context = context };
	if (name && name[0] && !(getuid() && context->is_live))
		text_format(audit->who, sizeof(audit->who), "%s", name);
	else if (getuid())
		text_format(audit->who, sizeof(audit->who), "uid %u", getuid());
	else
		text_format(audit->who, sizeof(audit->who), "root");
}

void audit_syslog(const struct audit *audit, enum event_level level, const char *text)
{
	static const int priorities[] = { LOG_NOTICE, LOG_WARNING, LOG_ERR };

	if (audit->context->is_live)
		syslog_send(priorities[level], "%s (uid %u, %s): %s", audit->who, getuid(),
			    audit->context->mode == MONITOR_CONSOLE ? "console" : "command", text);
}

void audit_event(struct audit *audit, enum event_level level, const char *kind, pid_t pid,
		 const char *format, ...)
{
	const struct source_context *context = audit->context;
	char text[768];
	va_list arguments;

	va_start(arguments, format);
	text_vformat(text, sizeof(text), format, arguments);
	va_end(arguments);
	events_add(context->events, level, kind, pid, "%s", text);
	events_wake(context->events);
	audit_syslog(audit, level, text);
}

bool audit_failure(struct audit *audit, const char *verb, pid_t pid, const struct error *error)
{
	const char *kind = error->status == STATUS_REFUSED ? "refused" : "failed";

	if (audit->status != STATUS_FAILED)
		audit->status = error->status;
	if (pid)
		audit_event(audit, EVENT_ERROR, kind, pid, "cannot %s %d: %s", verb, pid,
			    error->text);
	else
		audit_event(audit, EVENT_ERROR, kind, 0, "cannot %s: %s", verb, error->text);
	return false;
}
