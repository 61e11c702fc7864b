/*
 * One request a connection: "VERB PID WHO". The answer is a parcel with an exit status, and either
 * a snapshot in JSON or the error. The notice "resumed PID" gets no answer.
 */
#ifndef CONTROL_ADMIN_ADMIN_CLIENT_H
#define CONTROL_ADMIN_ADMIN_CLIENT_H

#include "qos/admin.h"

#define REQUEST_MAX_BYTES 128

struct steering_request {
	enum steering_verb verb;
	pid_t pid;
	char who[80];
};

/* Changes @text. */
bool request_parse(char *text, struct steering_request *request);

/* Asks whoever has the seat. The snapshot's governor is never NULL. */
const struct snapshot *request_send(const struct steering_request *request, int64_t patience_ns,
				    struct error *error);

/* Tells whoever has the seat of an operator's resume, without waiting. */
void request_send_notice(pid_t pid);
bool request_parse_notice(const char *text, pid_t *pid);

#endif
