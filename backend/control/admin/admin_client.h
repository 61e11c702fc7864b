/*
 * One request a connection: "VERB PID WHO". The answer is a parcel with an exit status, and either
 * a snapshot in JSON or the error. The notice "resumed PID" gets no answer.
 */
#ifndef CONTROL_ADMIN_ADMIN_CLIENT_H
#define CONTROL_ADMIN_ADMIN_CLIENT_H

#include "qos/admin.h"

#define ADMIN_REQUEST_MAX_BYTES 128

struct admin_request {
	enum admin_verb verb;
	pid_t pid;
	char who[80];
};

/* Changes @text. */
bool admin_request_parse(char *text, struct admin_request *request);

/* Asks whoever has the seat. The snapshot's governor is never NULL. */
const struct snapshot *admin_client_send(const struct admin_request *request, int64_t timeout_ns,
					 struct error *error);

/* Tells whoever has the seat of an operator's resume, without waiting. */
void admin_client_send_notice(pid_t pid);
bool admin_notice_parse(const char *text, pid_t *pid);

#endif
