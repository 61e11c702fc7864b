/*
 * The client's end of the admin socket, and the protocol of both ends. The command `governor` and a
 * console that follows another program's governor use it.
 *
 * A connection carries one request, "VERB PID WHO". The reply is a memfd message (see
 * base/memfd_message.h) with an exit status, and either a snapshot in JSON or the text of an error.
 * The notice "resumed PID" gets no reply. The reply to "reload WHO" has a sentence for a snapshot.
 */
#ifndef CONTROL_ADMIN_ADMIN_CLIENT_H
#define CONTROL_ADMIN_ADMIN_CLIENT_H

#include "qos/admin.h"

#define ADMIN_REQUEST_MAX_BYTES 128
#define ADMIN_RELOAD "reload "

struct admin_request {
	enum admin_verb verb;
	pid_t pid;    /* a process of the one job that is meant, or 0 for all */
	char who[80]; /* the operator, for the log */
};

/* Parses a request for the server. It changes @text. */
bool admin_request_parse(char *text, struct admin_request *request);

/*
 * Sends @request to the owner of the governor lock, and blocks for up to @timeout_ns. Returns a
 * snapshot with the governor and its latencies, or NULL with @error set.
 */
const struct snapshot *admin_client_send(const struct admin_request *request, int64_t timeout_ns,
					 struct error *error);

/* Tells the owner of the governor lock about an operator's resume. It never waits. */
void admin_client_send_notice(pid_t pid);
/* Returns whether @text is such a notice, and if so sets *@pid. */
bool admin_notice_parse(const char *text, pid_t *pid);

#endif
