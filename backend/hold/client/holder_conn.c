#include "hold/client/holder_conn.h"

#include <errno.h>
#include <poll.h>

#include "base/files.h"
#include "hold/client/holder_process.h"
#include "hold/protocol/hold_socket.h"
#include "hold/protocol/holder_identity.h"
#include "qos/memory.h"

/* A holder that has no socket is starting or leaving, and may do either inside a slow call. */
#define CONNECT_TIMEOUT_NS (15 * NS_PER_S)
#define RETRY_INTERVAL_NS (5 * NS_PER_MS)
#define MAX_STARTS 8

/* Keeps the first cause, since later ones are its consequences. */
static void end_claim(struct holder_conn *conn, struct hold_outcome outcome)
{
	if (!conn->outcome.cause)
		conn->outcome = outcome;
	conn->unanswered = 0;
}

static void retry_or_end(struct holder_conn *conn, struct hold_outcome outcome)
{
	int64_t now_ns = loop_now_ns(conn->launcher->loop);

	holder_launcher_hang_up(conn->launcher, &conn->fd);
	if (conn->dropped)
		end_claim(conn, hold_outcome(HOLD_DROPPED, 0));
	else if (now_ns >= conn->give_up_ns || conn->starts >= MAX_STARTS)
		end_claim(conn, outcome);
	else
		loop_arm(conn->launcher->loop, &conn->retry_timer, now_ns + RETRY_INTERVAL_NS);
}

/* Whether no holder has accepted the claim yet, so that it is safe to try another. */
static bool is_connecting(const struct holder_conn *conn)
{
	return conn->unanswered && conn->last_request == MESSAGE_CLAIM;
}

static void handle_ended(struct holder_conn *conn, const struct message *message)
{
	enum hold_cause cause = message->outcome.cause;

	/* Our holder lost a race to another one, which may have been tracing the job just then. */
	if (is_connecting(conn) && (cause == HOLD_HAS_HOLDER || cause == HOLD_TRACED)) {
		retry_or_end(conn, message->outcome);
		return;
	}
	conn->touched |= conn->last_request != MESSAGE_CLAIM && message->touched;
	conn->reply = *message;
	end_claim(conn, cause ? message->outcome : hold_outcome(HOLD_OTHER_VERSION, 0));
}

static void handle_hangup(struct holder_conn *conn)
{
	if (is_connecting(conn)) {
		retry_or_end(conn, hold_outcome(HOLD_HOLDER_DIED, 0));
		return;
	}
	holder_launcher_hang_up(conn->launcher, &conn->fd);
	conn->touched |= conn->last_request == MESSAGE_ATTACH && !conn->outcome.cause;
	end_claim(conn, hold_outcome(HOLD_HOLDER_DIED, 0));
	/* These two endings can leave a thread of the job asleep in the driver. */
	if (conn->outcome.cause == HOLD_HOLDER_DIED || conn->outcome.cause == HOLD_PREEMPTION)
		repair_request_start(&conn->repair, conn->launcher, conn->claim.process,
				     conn->changed, conn->context);
}

static void receive_message(void *context)
{
	struct holder_conn *conn = context;
	struct message message;
	int error = hold_socket_receive(conn->fd, &message);

	if (error == -EAGAIN)
		return;
	if (error == -EPIPE) {
		handle_hangup(conn);
	} else if (error) {
		end_claim(conn, hold_outcome(HOLD_OTHER_VERSION, 0));
		holder_launcher_hang_up(conn->launcher, &conn->fd);
	} else if (message.type == MESSAGE_ENDED) {
		handle_ended(conn, &message);
	} else {
		conn->reply = message;
		if (message.type == MESSAGE_DONE && conn->unanswered)
			conn->unanswered--;
		conn->touched |= conn->last_request == MESSAGE_ATTACH;
	}
	conn->changed(conn->context);
}

/* Sends the claim to a running holder, after checking that the socket is that of this job's. */
static struct hold_outcome join_holder(int root_fd, const struct message *claim, int *fd)
{
	struct holder_entry peer;
	int error = -ECONNREFUSED;

	*fd = hold_socket_connect(claim->process.pid);
	if (*fd < 0)
		return hold_outcome(HOLD_NO_SOCKET, -*fd);
	if (holder_identity_read(root_fd, hold_socket_peer(*fd), &peer) > 0 &&
	    process_id_equal(peer.process, claim->process))
		error = hold_socket_send(*fd, claim);
	if (error)
		files_close(fd);
	return hold_outcome(error ? HOLD_NO_SOCKET : HOLD_OK, -error);
}

/* Runs on the launcher's worker. */
static void join_or_start_holder(struct launcher_task *task, int root_fd)
{
	struct hold_outcome search;
	struct process_id holder;

	task->outcome = holder_process_check_caller();
	if (task->outcome.cause)
		return;
	task->outcome = join_holder(root_fd, &task->claim, &task->fd);
	if (!task->outcome.cause)
		return;
	/* A holder that has no socket is leaving, or is about to make its socket again. */
	search = holder_process_find(root_fd, task->claim.process, &holder);
	if (search.cause)
		task->outcome = search;
	else if (!holder.pid)
		task->outcome = holder_process_start(task->claim.process, &task->claim, &task->fd,
						     &task->child);
}

static void on_connect_result(void *owner, struct launcher_task *task)
{
	struct holder_conn *conn = owner;

	conn->connect_task = NULL;
	conn->starts += task->child != 0;
	/* EPERM means an unsafe control folder, which waiting will not cure. */
	if (task->outcome.cause == HOLD_NO_SOCKET && task->outcome.detail != EPERM) {
		retry_or_end(conn, task->outcome);
	} else if (task->outcome.cause) {
		end_claim(conn, task->outcome);
	} else {
		conn->fd = task->fd;
		task->fd = -1;
		loop_watch(conn->launcher->loop, conn->fd, POLLIN, receive_message, conn);
		if (conn->dropped)
			holder_conn_drop(conn, false);
	}
	conn->changed(conn->context);
}

static void begin_connect(void *context)
{
	struct holder_conn *conn = context;

	conn->connect_task = memory_alloc(1, sizeof(*conn->connect_task));
	*conn->connect_task = (struct launcher_task){
		.run = join_or_start_holder,
		.finish = on_connect_result,
		.owner = conn,
		.claim = conn->claim,
	};
	holder_launcher_submit(conn->launcher, conn->connect_task);
}

void holder_conn_open(struct holder_conn *conn, struct holder_launcher *launcher,
		      const struct message *claim, loop_handler *changed, void *context)
{
	*conn = (struct holder_conn){
		.claim = *claim,
		.unanswered = 1,
		.launcher = launcher,
		.changed = changed,
		.context = context,
		.fd = -1,
		.last_request = MESSAGE_CLAIM,
		.give_up_ns = loop_now_ns(launcher->loop) + CONNECT_TIMEOUT_NS,
		.retry_timer = { .handle = begin_connect, .context = conn },
	};
	begin_connect(conn);
}

/*
 * No more than two requests are ever unanswered, so the socket has room. A send therefore fails
 * only if the holder is gone, which receiving shows.
 */
void holder_conn_send(struct holder_conn *conn, const struct message *request)
{
	conn->last_request = request->type;
	conn->unanswered++;
	if (conn->fd >= 0)
		hold_socket_send(conn->fd, request);
}

void holder_conn_drop(struct holder_conn *conn, bool linger)
{
	conn->dropped = true;
	loop_arm(conn->launcher->loop, &conn->retry_timer, TIME_NEVER);
	if (conn->fd >= 0)
		hold_socket_send(conn->fd,
				 &(struct message){ .type = MESSAGE_DROP, .linger = linger });
	else if (!conn->connect_task)
		end_claim(conn, hold_outcome(HOLD_DROPPED, 0));
}

bool holder_conn_is_settled(const struct holder_conn *conn, bool may_linger)
{
	enum hold_cause cause = conn->outcome.cause;

	if (may_linger && (cause == HOLD_DROPPED || cause == HOLD_DEADLINE || cause == HOLD_PEER))
		return true;
	return cause && conn->fd < 0 && !conn->repair.running;
}

bool holder_conn_is_connected(const struct holder_conn *conn)
{
	return conn->fd >= 0;
}

void holder_conn_close(struct holder_conn *conn)
{
	conn->touched |= conn->last_request == MESSAGE_ATTACH && conn->unanswered;
	end_claim(conn, hold_outcome(HOLD_NO_ANSWER, 0));
	loop_arm(conn->launcher->loop, &conn->retry_timer, TIME_NEVER);
	holder_launcher_cancel(&conn->connect_task);
	holder_launcher_hang_up(conn->launcher, &conn->fd);
	repair_request_forget(&conn->repair);
}
