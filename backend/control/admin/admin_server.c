#include "control/admin/admin_server.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memfd_message.h"
#include "control/actions/job.h"
#include "control/admin/admin_client.h"
#include "control/admin/merge_latency.h"
#include "hold/protocol/hold_socket.h"
#include "qos/memory.h"

#define PAUSE_NS (100 * NS_PER_MS)

static void hang_up(struct desk_caller *caller)
{
	if (caller->fd >= 0)
		loop_unwatch(caller->desk->loop, caller->fd);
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

		if (first && job_includes(first, process))
			status->jobs[kept++] = *job;
	}
	status->job_count = kept;
	return true;
}

/* JSON, to be released with free(). */
static char *carry_out(struct desk *desk, const struct steering_request *request,
		       struct error *error)
{
	if (request->verb != STEERING_STATUS &&
	    !governor_steer(desk->governor, request->verb == STEERING_ON, request->pid,
			    request->who, error))
		return NULL;
	struct snapshot *digest = draft_new();
	char *json = NULL;

	if (desk->snapshot)
		digest_merge(digest, desk->snapshot, false);
	digest->governor = governor_status(desk->governor, digest->arena);
	if (!request->pid || keep_job(desk->snapshot, request->pid, digest->governor))
		json = snapshot_to_json(digest, false);
	else
		error_set(error, STATUS_REFUSED,
			  "%d is not a GPU process; `gputop-qos snapshot` lists them",
			  request->pid);
	snapshot_release(digest);
	return json;
}

static void answer(struct desk_caller *caller, char *text)
{
	struct steering_request request;
	struct error error = { 0 };
	char *json = NULL;

	if (request_parse(text, &request))
		json = carry_out(caller->desk, &request, &error);
	else
		error_set(&error, STATUS_REFUSED,
			  "the request is not understood; use the same version of gputop-qos");
	parcel_send(caller->fd, json ? STATUS_DONE : error.status, json ? json : error.text);
	free(json);
}

/* Whoever gave up was told that it failed, so it must not take effect later. */
static bool has_given_up(int fd)
{
	return poll(&(struct pollfd){ fd, POLLRDHUP, 0 }, 1, 0) > 0;
}

static void hear(void *context)
{
	struct desk_caller *caller = context;
	char text[REQUEST_MAX_BYTES + 1] = "";
	ssize_t size = recv(caller->fd, text, REQUEST_MAX_BYTES, 0);
	pid_t resumed;

	if (size < 0 && errno == EAGAIN)
		return;
	if (request_parse_notice(text, &resumed))
		governor_note_resume(caller->desk->governor, resumed);
	else if (size > 0 && !has_given_up(caller->fd))
		answer(caller, text);
	hang_up(caller);
}

/* Silent callers cannot keep others out: they lose their places in turn. */
static struct desk_caller *find_place(struct desk *desk)
{
	for_each(caller, desk->callers, DESK_MAX_CALLERS)
		if (caller->fd < 0)
			return caller;
	struct desk_caller *evicted = &desk->callers[desk->next_evicted++ % DESK_MAX_CALLERS];

	hang_up(evicted);
	return evicted;
}

static void admit(void *context)
{
	struct desk *desk = context;
	int fd = channel_accept(desk->seat.listener_fd);

	/* Out of descriptors, the listener stays readable, and the loop would spin. */
	if (fd < 0 && fd != -EAGAIN) {
		loop_unwatch(desk->loop, desk->seat.listener_fd);
		loop_arm(desk->loop, &desk->pause, loop_now_ns(desk->loop) + PAUSE_NS);
	}
	if (fd < 0 || channel_peer(fd) < 0) {
		files_close(&fd);
		return;
	}
	struct desk_caller *caller = find_place(desk);

	caller->fd = fd;
	loop_watch(desk->loop, fd, POLLIN, hear, caller);
}

static void watch_listener(void *context)
{
	struct desk *desk = context;

	loop_watch(desk->loop, desk->seat.listener_fd, POLLIN, admit, desk);
}

void desk_init(struct desk *desk, struct loop *loop, struct governor *governor)
{
	*desk = (struct desk){
		.loop = loop,
		.governor = governor,
		.seat = { -1, -1 },
		.pause = { .handle = watch_listener, .context = desk },
	};
	for_each(caller, desk->callers, DESK_MAX_CALLERS)
		*caller = (struct desk_caller){ desk, -1 };
}

void desk_finish(struct desk *desk)
{
	desk_close(desk);
	for_each(caller, desk->callers, DESK_MAX_CALLERS)
		hang_up(caller);
	snapshot_release(desk->snapshot);
}

bool desk_open(struct desk *desk, bool is_serve, struct error *error)
{
	if (desk->seat.listener_fd < 0 && !seat_take(&desk->seat, is_serve, error))
		return false;
	watch_listener(desk);
	return true;
}

void desk_close(struct desk *desk)
{
	loop_arm(desk->loop, &desk->pause, TIME_NEVER);
	if (desk->seat.listener_fd >= 0)
		loop_unwatch(desk->loop, desk->seat.listener_fd);
	seat_leave(&desk->seat);
}
