#include "control/admin/admin_server.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memfd_message.h"
#include "control/admin/admin_client.h"
#include "control/admin/merge_latency.h"
#include "hold/protocol/hold_socket.h"
#include "qos/memory.h"

#define PAUSE_NS (100 * NS_PER_MS)

static void hang_up(struct admin_connection *caller)
{
	if (caller->fd >= 0)
		loop_unwatch(caller->server->loop, caller->fd);
	files_close(&caller->fd);
}

static bool keep_job(const struct snapshot *snapshot, pid_t pid, struct governor_status *status)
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

/* JSON, to be released with free(). */
static char *carry_out(struct admin_server *server, const struct admin_request *request,
		       struct error *error)
{
	if (request->verb != ADMIN_STATUS &&
	    !governor_switch(server->governor, request->verb == ADMIN_ON, request->pid,
			     request->who, error))
		return NULL;
	struct snapshot *digest = draft_new();
	char *json = NULL;

	if (server->snapshot)
		merge_latency(digest, server->snapshot, false);
	digest->governor = governor_status(server->governor, digest->arena);
	if (!request->pid || keep_job(server->snapshot, request->pid, digest->governor))
		json = snapshot_to_json(digest, false);
	else
		error_set(error, STATUS_REFUSED,
			  "%d is not a GPU process; `gputop-qos snapshot` lists them",
			  request->pid);
	snapshot_release(digest);
	return json;
}

static void answer(struct admin_connection *caller, char *text)
{
	struct admin_request request;
	struct error error = { 0 };
	char *json = NULL;

	if (admin_request_parse(text, &request))
		json = carry_out(caller->server, &request, &error);
	else
		error_set(&error, STATUS_REFUSED,
			  "the request is not understood; use the same version of gputop-qos");
	memfd_message_send(caller->fd, json ? STATUS_DONE : error.status, json ? json : error.text);
	free(json);
}

/* Whoever gave up was told that it failed, so it must not take effect later. */
static bool has_given_up(int fd)
{
	return poll(&(struct pollfd){ fd, POLLRDHUP, 0 }, 1, 0) > 0;
}

static void hear(void *context)
{
	struct admin_connection *caller = context;
	char text[ADMIN_REQUEST_MAX_BYTES + 1] = "";
	ssize_t size = recv(caller->fd, text, ADMIN_REQUEST_MAX_BYTES, 0);
	pid_t resumed;

	if (size < 0 && errno == EAGAIN)
		return;
	if (admin_notice_parse(text, &resumed))
		governor_note_resume(caller->server->governor, resumed);
	else if (size > 0 && !has_given_up(caller->fd))
		answer(caller, text);
	hang_up(caller);
}

/* Silent callers cannot keep others out: they lose their places in turn. */
static struct admin_connection *find_place(struct admin_server *server)
{
	for_each(caller, server->callers, ADMIN_MAX_CONNECTIONS)
		if (caller->fd < 0)
			return caller;
	struct admin_connection *evicted =
		&server->callers[server->next_evicted++ % ADMIN_MAX_CONNECTIONS];

	hang_up(evicted);
	return evicted;
}

static void admit(void *context)
{
	struct admin_server *server = context;
	int fd = hold_socket_accept(server->node_lock.listener_fd);

	if (fd < 0 && fd != -EAGAIN)
		loop_pause_watch(server->loop, server->node_lock.listener_fd, PAUSE_NS);
	if (fd < 0 || hold_socket_peer(fd) < 0) {
		files_close(&fd);
		return;
	}
	struct admin_connection *caller = find_place(server);

	caller->fd = fd;
	loop_watch(server->loop, fd, POLLIN, hear, caller);
}

void admin_server_init(struct admin_server *server, struct loop *loop, struct governor *governor)
{
	*server = (struct admin_server){
		.loop = loop,
		.governor = governor,
		.node_lock = { -1, -1 },
	};
	for_each(caller, server->callers, ADMIN_MAX_CONNECTIONS)
		*caller = (struct admin_connection){ server, -1 };
}

void admin_server_finish(struct admin_server *server)
{
	admin_server_close(server);
	for_each(caller, server->callers, ADMIN_MAX_CONNECTIONS)
		hang_up(caller);
	snapshot_release(server->snapshot);
}

bool admin_server_open(struct admin_server *server, bool is_serve, struct error *error)
{
	if (server->node_lock.listener_fd < 0 &&
	    !governor_lock_acquire(&server->node_lock, is_serve, error))
		return false;
	loop_watch(server->loop, server->node_lock.listener_fd, POLLIN, admit, server);
	return true;
}

void admin_server_close(struct admin_server *server)
{
	if (server->node_lock.listener_fd >= 0)
		loop_unwatch(server->loop, server->node_lock.listener_fd);
	governor_lock_release(&server->node_lock);
}
