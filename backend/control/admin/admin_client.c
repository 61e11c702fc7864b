#include "control/admin/admin_client.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memfd_message.h"
#include "control/actions/audit.h"
#include "control/admin/governor_lock.h"
#include "hold/protocol/hold_socket.h"
#include "qos/reload.h"
#include "qos/text.h"
#include "qos/units.h"
#include "snapshot/schema.h"

#define COMMAND_TIMEOUT_NS (5 * NS_PER_S)
/* A reload waits for a sampling pass, and for the file. */
#define RELOAD_TIMEOUT_NS (30 * NS_PER_S)
#define NOTICE "resumed "

static const char *const verb_words[] = { "status", "on", "off" };

bool admin_parse_verb(const char *word, enum admin_verb *verb)
{
	for (unsigned place = 0; place < ARRAY_SIZE(verb_words); place++) {
		if (strcasecmp(word, verb_words[place]) == 0) {
			*verb = place;
			return true;
		}
	}
	return false;
}

bool admin_request_parse(char *text, struct admin_request *request)
{
	const char *verb = strsep(&text, " "), *pid = strsep(&text, " ");
	int64_t number;

	if (!text || !admin_parse_verb(verb, &request->verb) ||
	    !text_to_int(pid, 0, INT32_MAX, &number))
		return false;
	request->pid = (pid_t)number;
	text_format(request->who, sizeof(request->who), "%s", text);
	return true;
}

/* Returns 0 or an errno value, which is EAGAIN if the deadline has passed. */
static int send_and_receive(int fd, const char *text, int64_t deadline_ns,
			    struct memfd_message *reply)
{
	if (hold_socket_peer(fd) < 0)
		return EPERM;
	if (send(fd, text, strlen(text), MSG_NOSIGNAL) < 0)
		return errno;
	while (!memfd_message_receive(fd, reply)) {
		if (errno != EAGAIN)
			return errno;
		if (clock_now_ns(&system_clock) >= deadline_ns)
			return EAGAIN;
		poll(&(struct pollfd){ fd, POLLIN, 0 }, 1,
		     clock_timeout_ms(&system_clock, deadline_ns));
	}
	return 0;
}

static void set_connection_error(int cause, int64_t timeout_ns, struct error *error)
{
	struct governor_owner owner = governor_lock_find_owner();

	if (!owner.pid)
		error_set(error, STATUS_FAILED,
			  "no governor runs on this node; start `gputop-qos serve`, or press g in "
			  "the console");
	else if (cause == EAGAIN)
		error_set(error, STATUS_FAILED,
			  "%s has not answered in %s, so it is stopped or stuck; continue or end "
			  "it. `gputop-qos resume --all` works without it",
			  owner.title, units_duration(timeout_ns).text);
	else
		error_set(error, STATUS_FAILED, "cannot reach %s: %s; try again, or restart it",
			  owner.title, strerror(cause));
}

/* Returns the text of a reply that reports success, which the caller frees, or else NULL. */
static char *exchange(const char *request, int64_t timeout_ns, struct error *error)
{
	struct memfd_message reply = { .fd = -1 };
	int fd = governor_lock_connect();
	int cause = fd < 0 ? -fd
			   : send_and_receive(fd, request, clock_now_ns(&system_clock) + timeout_ns,
					      &reply);

	files_close(&fd);
	if (cause) {
		set_connection_error(cause, timeout_ns, error);
		return NULL;
	}
	char *text = memory_alloc(reply.size + 1, 1);
	bool is_known = reply.number == STATUS_USAGE || reply.number == STATUS_REFUSED;

	files_reread(reply.fd, text, reply.size + 1);
	files_close(&reply.fd);
	if (!reply.number)
		return text;
	error_set(error, is_known ? (enum status)reply.number : STATUS_FAILED, "%s", text);
	free(text);
	return NULL;
}

const struct snapshot *admin_client_send(const struct admin_request *request, int64_t timeout_ns,
					 struct error *error)
{
	char text[ADMIN_REQUEST_MAX_BYTES];
	char *reply = exchange(text_format(text, sizeof(text), "%s %d %s",
					   verb_words[request->verb], request->pid, request->who),
			       timeout_ns, error);

	if (!reply)
		return NULL;
	const struct snapshot *snapshot = snapshot_from_json(reply, strlen(reply), error);

	free(reply);
	if (snapshot && snapshot->governor)
		return snapshot;
	snapshot_release(snapshot);
	error_set(error, STATUS_FAILED,
		  "the governor's answer is not understood; use the same version of gputop-qos");
	return NULL;
}

void admin_client_send_notice(pid_t pid)
{
	char text[ADMIN_REQUEST_MAX_BYTES];
	int fd = governor_lock_connect();

	text_format(text, sizeof(text), NOTICE "%d", pid);
	if (fd >= 0)
		send(fd, text, strlen(text), MSG_NOSIGNAL);
	files_close(&fd);
}

bool admin_notice_parse(const char *text, pid_t *pid)
{
	const char *rest = text_after(text, NOTICE);
	int64_t number;

	if (!rest || !text_to_int(rest, 0, INT32_MAX, &number))
		return false;
	*pid = (pid_t)number;
	return true;
}

static bool check_caller(const struct settings *settings, enum admin_verb verb, struct error *error)
{
	if (settings->demo || settings->root)
		return error_set(error, STATUS_REFUSED,
				 "only a live node's governor can be steered; leave out --demo "
				 "and --root");
	if (settings->readonly && verb != ADMIN_STATUS)
		return error_set(error, STATUS_REFUSED, "--readonly forbids it; leave that out");
	return geteuid() == 0 ||
	       error_set(error, STATUS_REFUSED, "only root can reach the governor; use sudo");
}

const struct snapshot *admin_client_run_command(const struct settings *settings,
						enum admin_verb verb, pid_t pid,
						struct error *error)
{
	const struct source_context context = { .settings = settings, .is_live = true };
	struct admin_request request = { .verb = verb, .pid = pid };
	struct audit audit;

	if (!check_caller(settings, verb, error))
		return NULL;
	audit_init(&audit, &context);
	text_format(request.who, sizeof(request.who), "%s", audit.who);
	return admin_client_send(&request, COMMAND_TIMEOUT_NS, error);
}

static bool check_reload_caller(const struct settings *settings, struct error *error)
{
	if (settings->demo || settings->root)
		return error_set(error, STATUS_REFUSED,
				 "only a live node's serve has a socket for this; send SIGUSR1 to "
				 "any other");
	if (settings->readonly)
		return error_set(error, STATUS_REFUSED, "--readonly forbids it; leave that out");
	if (geteuid() != 0)
		return error_set(error, STATUS_REFUSED, "only root can reload serve; use sudo");
	return governor_lock_find_owner().pid ||
	       error_set(error, STATUS_FAILED,
			 "serve is not running on this node; it reads the file when it starts");
}

char *admin_client_reload(const struct settings *settings, struct error *error)
{
	const struct source_context context = { .settings = settings, .is_live = true };
	struct audit audit;

	if (!check_reload_caller(settings, error))
		return NULL;
	audit_init(&audit, &context);
	return exchange(strbuf_format(ADMIN_RELOAD "%s", audit.who).text, RELOAD_TIMEOUT_NS, error);
}

char *admin_status_to_json(const struct governor_status *governor)
{
	return schema_to_json(&governor_schema, governor, false);
}
