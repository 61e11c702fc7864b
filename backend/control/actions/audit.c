#include "control/actions/audit.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/syslog.h"
#include "qos/text.h"
#include "snapshot/events.h"

/*
 * The name comes from the environment, since looking up a user can hang. Anyone can set a variable,
 * so on a live node only root's is believed.
 */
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
			    audit->context->flags.is_interactive ? "console" : "command", text);
}

void audit_event(const struct audit *audit, enum event_level level, const char *kind, pid_t pid,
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

void audit_failure(const struct audit *audit, const char *verb, pid_t pid,
		   const struct error *error)
{
	const char *kind = error->status == STATUS_REFUSED ? "refused" : "failed";

	if (pid)
		audit_event(audit, EVENT_ERROR, kind, pid, "cannot %s %d: %s", verb, pid,
			    error->text);
	else
		audit_event(audit, EVENT_ERROR, kind, 0, "cannot %s: %s", verb, error->text);
}
