/*
 * Reports what became of each action, twice: as an event, which the operator sees, and on a live
 * node as a line in syslog that also says who acted. Any thread may use it, and it never blocks.
 */
#ifndef CONTROL_ACTIONS_AUDIT_H
#define CONTROL_ACTIONS_AUDIT_H

#include "hold/protocol/types.h"
#include "snapshot/source.h"

struct audit {
	const struct source_context *context;
	char who[HOLD_WHO_SIZE]; /* the operator's name; under sudo, that of the user behind it */
};

/* Works out who the operator is. @context must outlive @audit. */
void audit_init(struct audit *audit, const struct source_context *context);

/* Writes @text to syslog, and raises no event. */
void audit_syslog(const struct audit *audit, enum event_level level, const char *text);

/* Raises an event of that @kind about @pid (or 0), and writes its text to syslog. */
PRINTF_LIKE(5)
void audit_event(const struct audit *audit, enum event_level level, const char *kind, pid_t pid,
		 const char *format, ...);

/* Calls audit_event() with "cannot VERB PID: " and the error's text. @pid may be 0. */
void audit_failure(const struct audit *audit, const char *verb, pid_t pid,
		   const struct error *error);

#endif
