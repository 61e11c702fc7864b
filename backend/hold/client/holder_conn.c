#include "hold/client/holder_conn.h"

#include <errno.h>
#include <poll.h>

#include "base/files.h"
#include "hold/protocol/hold_socket.h"

/* A holder that has no socket is starting or leaving, and may do either inside a slow call. */
#define ELECTION_NS (15 * NS_PER_S)
#define RETRY_NS (5 * NS_PER_MS)
#define MAX_STARTS 8

static void receive(void *context);

static void end(struct holder_conn *rank, struct hold_outcome outcome)
{
	if (!rank->outcome.cause)
		rank->outcome = outcome;
	rank->waiting = false;
}

static void retry_or_end(struct holder_conn *rank, struct hold_outcome outcome)
{
	int64_t now_ns = loop_now_ns(rank->launcher->loop);

	holder_process_hang_up(rank->launcher, &rank->fd);
	if (rank->ending)
		end(rank, hold_outcome(HOLD_DROPPED, 0));
	else if (now_ns >= rank->give_up_ns || rank->starts >= MAX_STARTS)
		end(rank, outcome);
	else
		loop_arm(rank->launcher->loop, &rank->retry, now_ns + RETRY_NS);
}

/* Returns 0 or -errno. The socket must be the tracer's own. */
static int join(struct holder_conn *rank, pid_t holder)
{
	int fd = hold_socket_connect(rank->claim.process.pid), error;

	if (fd < 0)
		return fd;
	error = hold_socket_peer(fd) == holder ? hold_socket_send(fd, &rank->claim) : -ECONNREFUSED;
	if (error)
		files_close(&fd);
	rank->fd = fd;
	return error;
}

static void elect(struct holder_conn *rank)
{
	struct process_id holder;
	struct hold_outcome outcome =
		holder_process_find(rank->launcher, rank->claim.process, &holder);

	if (holder.pid) {
		int error = join(rank, holder.pid);

		if (error)
			outcome = hold_outcome(HOLD_NO_SOCKET, -error);
		if (error && error != -EPERM) {
			retry_or_end(rank, outcome);
			return;
		}
	} else if (!outcome.cause) {
		rank->starts++;
		outcome = holder_process_start(rank->launcher, rank->claim.process, &rank->claim,
					       &rank->fd);
	}
	if (outcome.cause)
		end(rank, outcome);
	else
		loop_watch(rank->launcher->loop, rank->fd, POLLIN, receive, rank);
}

static void retry(void *context)
{
	struct holder_conn *rank = context;

	elect(rank);
	rank->changed(rank->context);
}

static bool is_electing(const struct holder_conn *rank)
{
	return rank->waiting && rank->request == MESSAGE_CLAIM;
}

static void take_end(struct holder_conn *rank, const struct message *message)
{
	enum hold_cause cause = message->outcome.cause;

	/* Our holder lost a race; a bare denial may mean that the winner has already left. */
	if (is_electing(rank) && (cause == HOLD_TRACED || cause == HOLD_PTRACE_DENIED)) {
		retry_or_end(rank, message->outcome);
		return;
	}
	rank->touched |= rank->request == MESSAGE_ATTACH && message->touched;
	rank->answer = *message;
	end(rank, cause ? message->outcome : hold_outcome(HOLD_OTHER_VERSION, 0));
}

static void take_hangup(struct holder_conn *rank)
{
	if (is_electing(rank)) {
		retry_or_end(rank, hold_outcome(HOLD_HOLDER_DIED, 0));
		return;
	}
	holder_process_hang_up(rank->launcher, &rank->fd);
	rank->touched |= rank->request == MESSAGE_ATTACH && !rank->outcome.cause;
	end(rank, hold_outcome(HOLD_HOLDER_DIED, 0));
	if (rank->outcome.cause == HOLD_HOLDER_DIED || rank->outcome.cause == HOLD_PREEMPTION)
		repair_request_start(&rank->repair, rank->launcher, rank->claim.process,
				     rank->changed, rank->context);
}

static void receive(void *context)
{
	struct holder_conn *rank = context;
	struct message message;
	int error = hold_socket_receive(rank->fd, &message);

	if (error == -EAGAIN)
		return;
	if (error == -EPIPE) {
		take_hangup(rank);
	} else if (error) {
		end(rank, hold_outcome(HOLD_OTHER_VERSION, 0));
		holder_process_hang_up(rank->launcher, &rank->fd);
	} else if (message.type == MESSAGE_ENDED) {
		take_end(rank, &message);
	} else {
		rank->answer = message;
		rank->waiting &= message.type != MESSAGE_DONE;
		rank->touched |= rank->request == MESSAGE_ATTACH;
	}
	rank->changed(rank->context);
}

void holder_conn_open(struct holder_conn *rank, struct holder_launcher *launcher,
		      const struct message *claim, loop_handler *changed, void *context)
{
	*rank = (struct holder_conn){
		.claim = *claim,
		.waiting = true,
		.launcher = launcher,
		.changed = changed,
		.context = context,
		.fd = -1,
		.request = MESSAGE_CLAIM,
		.give_up_ns = loop_now_ns(launcher->loop) + ELECTION_NS,
		.retry = { .handle = retry, .context = rank },
	};
	elect(rank);
}

/* With one request at a time a send fails only if the holder is gone, which receiving shows. */
void holder_conn_send(struct holder_conn *rank, const struct message *request)
{
	rank->request = request->type;
	rank->waiting = true;
	if (rank->fd >= 0)
		hold_socket_send(rank->fd, request);
}

void holder_conn_drop(struct holder_conn *rank, bool linger)
{
	rank->ending = true;
	loop_arm(rank->launcher->loop, &rank->retry, TIME_NEVER);
	if (rank->fd >= 0)
		hold_socket_send(rank->fd,
				 &(struct message){ .type = MESSAGE_DROP, .linger = linger });
	else
		end(rank, hold_outcome(HOLD_DROPPED, 0));
}

bool holder_conn_is_settled(const struct holder_conn *rank, bool may_linger)
{
	enum hold_cause cause = rank->outcome.cause;

	if (may_linger && (cause == HOLD_DROPPED || cause == HOLD_DEADLINE || cause == HOLD_PEER))
		return true;
	return cause && rank->fd < 0 && !rank->repair.running;
}

bool holder_conn_is_connected(const struct holder_conn *rank)
{
	return rank->fd >= 0;
}

void holder_conn_close(struct holder_conn *rank)
{
	rank->touched |= rank->request == MESSAGE_ATTACH && rank->waiting;
	end(rank, hold_outcome(HOLD_NO_ANSWER, 0));
	loop_arm(rank->launcher->loop, &rank->retry, TIME_NEVER);
	holder_process_hang_up(rank->launcher, &rank->fd);
	repair_request_forget(&rank->repair);
}
