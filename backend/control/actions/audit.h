/* Tells the operator, and on a live node syslog, what became of each action. */
#ifndef CONTROL_ACTIONS_AUDIT_H
#define CONTROL_ACTIONS_AUDIT_H

#include "hold/protocol/types.h"
#include "snapshot/source.h"

struct audit {
	const struct source_context *context;
	char who[HOLD_WHO_SIZE]; /* the user behind sudo */
	enum status status;	 /* so far; a failure outweighs a refusal */
};

void audit_init(struct audit *audit, const struct source_context *context);

/* To syslog alone. */
void audit_syslog(const struct audit *audit, enum event_level level, const char *text);

PRINTF_LIKE(5)
void audit_event(struct audit *audit, enum event_level level, const char *kind, pid_t pid,
		 const char *format, ...);

/* "cannot VERB PID: cause; fix". @pid may be 0. Returns false. */
bool audit_failure(struct audit *audit, const char *verb, pid_t pid, const struct error *error);

#endif
