#include "control/admin/admin_server.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memfd_message.h"
#include "base/seqpacket.h"
#include "control/admin/admin_client.h"
#include "control/admin/merge_latency.h"
#include "hold/protocol/hold_socket.h"
#include "qos/memory.h"
#include "qos/text.h"

#define ACCEPT_PAUSE_NS (100 * NS_PER_MS)

static void close_connection(struct admin_connection *connection)
{
	if (connection->fd >= 0)
		loop_unwatch(connection->server->loop, connection->fd);
	files_close(&connection->fd);
	free(connection->held_reply);
	connection->held_reply = NULL;
}

/* Removes all jobs but that of @pid from @status. Returns false if @pid is no GPU process. */
static bool keep_only_job(const struct snapshot *snapshot, pid_t pid,
			  struct governor_status *status)
{
	const struct process *process = snapshot ? snapshot_process(snapshot, pid) : NULL;
	size_t kept = 0;

	if (!process)
		return false;
	for_each(job, status->jobs, status->job_count) {
		const struct process *first = snapshot_process(snapshot, job->pid);

		if (first && process_in_same_job(first, process))
			status->jobs[kept++] = *job;
	}
	status->job_count = kept;
	return true;
}

/* Returns the reply as JSON, which the caller frees, or NULL with @error set. */
static char *run_request(struct admin_server *server, const struct admin_request *request,
			 struct error *error)
{
	if (request->verb != ADMIN_STATUS &&
	    !governor_switch(server->governor, request->verb == ADMIN_ON, request->pid,
			     request->who, error))
		return NULL;
	struct snapshot *reply = draft_new();
	char *json = NULL;

	if (server->snapshot) {
		merge_latency(reply, server->snapshot, false);
		merge_services(reply, server->snapshot);
	}
	governor_describe_services(server->governor, reply);
	reply->governor = governor_status(server->governor, reply->arena);
	if (!request->pid || keep_only_job(server->snapshot, request->pid, reply->governor))
		json = snapshot_to_json(reply, false);
	else
		error_set(error, STATUS_REFUSED,
			  "%d is not a GPU process; `gputop-qos snapshot` lists them",
			  request->pid);
	snapshot_release(reply);
	return json;
}

/* An operator who is told that a job is off may restart `serve` at once, so it is saved first. */
static bool must_await_save(struct admin_server *server, const struct admin_request *request)
{
	return (request->verb == ADMIN_ON || (request->verb == ADMIN_OFF && request->pid)) &&
	       admin_upkeep_save(&server->upkeep);
}

static void reply_to_request(struct admin_connection *connection, char *text)
{
	struct admin_request request;
	struct error error = { 0 };
	char *json = NULL;

	if (admin_request_parse(text, &request))
		json = run_request(connection->server, &request, &error);
	else
		error_set(&error, STATUS_REFUSED,
			  "the request is not understood; use the same version of gputop-qos");
	if (json && must_await_save(connection->server, &request)) {
		connection->held_reply = json;
		connection->awaited_version =
			governor_exclusions(connection->server->governor)->version;
		loop_unwatch(connection->server->loop, connection->fd);
		return;
	}
	memfd_message_send(connection->fd, json ? STATUS_DONE : error.status,
			   json ? json : error.text);
	free(json);
}

bool admin_server_client_has_given_up(int fd)
{
	return poll(&(struct pollfd){ fd, POLLRDHUP, 0 }, 1, 0) > 0;
}

static void pass_on_reload(struct admin_connection *connection, const char *who)
{
	struct admin_server *server = connection->server;

	if (!server->reload_listener) {
		memfd_message_send(
			connection->fd, STATUS_REFUSED,
			"a console runs this node's governor, and only serve can reload; "
			"restart the console");
		return;
	}
	loop_unwatch(server->loop, connection->fd);
	server->reload_listener(server->reload_context, connection->fd, who);
	connection->fd = -1;
}

static void receive_request(void *context)
{
	struct admin_connection *connection = context;
	char text[ADMIN_REQUEST_MAX_BYTES + 1] = "";
	ssize_t size = seqpacket_recv(connection->fd, text, ADMIN_REQUEST_MAX_BYTES, 0);
	pid_t resumed;

	if (size < 0 && errno == EAGAIN)
		return;
	if (admin_notice_parse(text, &resumed))
		governor_note_resume(connection->server->governor, resumed);
	else if (text_after(text, ADMIN_RELOAD))
		pass_on_reload(connection, text_after(text, ADMIN_RELOAD));
	else if (size > 0 && !admin_server_client_has_given_up(connection->fd))
		reply_to_request(connection, text);
	if (!connection->held_reply)
		close_connection(connection);
}

void admin_server_send_held_replies(struct admin_server *server, uint64_t version,
				    const struct error *failure)
{
	struct error error = { 0 };

	if (failure)
		error_set(&error, STATUS_FAILED,
			  "that is done, but a restart of the governor would undo it: %s",
			  failure->text);
	for_each(connection, server->connections, ADMIN_MAX_CONNECTIONS) {
		if (!connection->held_reply || connection->awaited_version > version)
			continue;
		memfd_message_send(connection->fd, failure ? error.status : STATUS_DONE,
				   failure ? error.text : connection->held_reply);
		close_connection(connection);
	}
}

/* If all slots are taken, one connection is closed, so that silent ones cannot keep others out. */
static struct admin_connection *find_slot(struct admin_server *server)
{
	for_each(connection, server->connections, ADMIN_MAX_CONNECTIONS)
		if (connection->fd < 0)
			return connection;
	struct admin_connection *evicted =
		&server->connections[server->next_evicted++ % ADMIN_MAX_CONNECTIONS];

	close_connection(evicted);
	return evicted;
}

static void accept_connection(void *context)
{
	struct admin_server *server = context;
	int fd = hold_socket_accept(server->node_lock.listener_fd);

	if (fd < 0 && fd != -EAGAIN)
		loop_pause_watch(server->loop, server->node_lock.listener_fd, ACCEPT_PAUSE_NS);
	if (fd < 0 || hold_socket_peer(fd) < 0) {
		files_close(&fd);
		return;
	}
	struct admin_connection *connection = find_slot(server);

	connection->fd = fd;
	loop_watch(server->loop, fd, POLLIN, receive_request, connection);
}

void admin_server_init(struct admin_server *server, struct loop *loop, struct governor *governor,
		       const struct audit *audit)
{
	*server = (struct admin_server){
		.loop = loop,
		.governor = governor,
		.node_lock = { .lock_fd = -1, .listener_fd = -1 },
	};
	for_each(connection, server->connections, ADMIN_MAX_CONNECTIONS)
		*connection = (struct admin_connection){ .server = server, .fd = -1 };
	admin_upkeep_init(&server->upkeep, server, audit);
}

void admin_server_finish(struct admin_server *server)
{
	admin_server_close(server);
	admin_upkeep_finish(&server->upkeep);
	for_each(connection, server->connections, ADMIN_MAX_CONNECTIONS)
		close_connection(connection);
	snapshot_release(server->snapshot);
}

enum governor_lock_result admin_server_relock(struct admin_server *server, struct error *error)
{
	struct governor_lock *lock = &server->node_lock;

	if (lock->listener_fd >= 0)
		loop_unwatch(server->loop, lock->listener_fd);
	enum governor_lock_result result = governor_lock_acquire(lock, server->is_serve, error);

	if (result == GOVERNOR_LOCK_TAKEN)
		governor_lock_release(lock);
	if (lock->listener_fd >= 0)
		loop_watch(server->loop, lock->listener_fd, POLLIN, accept_connection, server);
	return result;
}

bool admin_server_open(struct admin_server *server, bool is_serve, struct error *error)
{
	if (server->upkeep.is_started)
		return true;
	server->is_serve = is_serve;
	if (admin_server_relock(server, error) != GOVERNOR_LOCK_HELD)
		return false;
	admin_upkeep_start(&server->upkeep);
	return true;
}

void admin_server_close(struct admin_server *server)
{
	struct error failure;

	error_set(&failure, STATUS_FAILED, "it stopped before saving; repeat this when it is back");
	admin_server_send_held_replies(server, UINT64_MAX, &failure);
	admin_upkeep_stop(&server->upkeep);
	if (server->node_lock.listener_fd >= 0)
		loop_unwatch(server->loop, server->node_lock.listener_fd);
	governor_lock_release(&server->node_lock);
}
