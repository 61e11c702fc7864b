#include "helpers/hold/connections.h"

#include <errno.h>
#include <unistd.h>

#include "hold/protocol/hold_socket.h"
#include "qos/memory.h"

static bool apply_event(struct connections *connections, enum claims_event_type type, int slot,
			int64_t now_ns)
{
	return claims_step(connections->claims,
			   &(struct claims_event){ .type = type, .slot = slot }, now_ns);
}

static void close_connection(struct connection *connection)
{
	close(connection->fd);
	connection->role = CONNECTION_CLOSED;
}

struct connection *connections_add(struct connections *connections, int fd)
{
	pid_t pid = hold_socket_peer(fd);

	for_each(connection, connections->all, CONNECTIONS_MAX) {
		if (connection->role == CONNECTION_CLOSED && pid > 0) {
			*connection =
				(struct connection){ .role = CONNECTION_NEW, .fd = fd, .pid = pid };
			return connection;
		}
	}
	close(fd);
	return NULL;
}

static void hang_up(struct connections *connections, struct connection *connection, int64_t now_ns)
{
	if (connection->role == CONNECTION_CLAIMANT)
		apply_event(connections, CLAIMS_HANG_UP, connection->slot, now_ns);
	else if (connection->role == CONNECTION_PEER)
		apply_event(connections, CLAIMS_PEER_ENDED, connection->slot, now_ns);
	close_connection(connection);
}

static enum hold_cause place_claim(struct connections *connections, struct connection *connection,
				   const struct message *message, int64_t now_ns)
{
	struct claims_event event = {
		.type = CLAIMS_PLACE,
		.slot = claims_spare_slot(connections->claims),
		.id = message->claim,
		.claimant = connection->pid,
		.terms = message->terms,
	};

	if (!process_id_equal(message->process, connections->process))
		return HOLD_NO_PROCESS;
	/* Unless we see its signals, only the limit frees a job that has been told to end. */
	if (!connections->sees_signals && event.terms.limit_ns == HOLD_NO_LIMIT)
		event.terms.limit_ns = HOLD_UNWATCHED_LIMIT_NS;
	if (event.slot < 0)
		return HOLD_TOO_MANY_CLAIMS;
	if (!claims_step(connections->claims, &event, now_ns))
		return HOLD_BAD_REQUEST;
	for_each(former, connections->all, CONNECTIONS_MAX)
		if (former->role >= CONNECTION_CLAIMANT && former->slot == event.slot)
			close_connection(former);
	connection->role = CONNECTION_CLAIMANT;
	connection->slot = event.slot;
	connection->needs_reply = true;
	return HOLD_OK;
}

static enum hold_cause handle_first_message(struct connections *connections,
					    struct connection *connection,
					    const struct message *message, int64_t now_ns)
{
	if (message->type == MESSAGE_CLAIM)
		return place_claim(connections, connection, message, now_ns);
	connection->slot = claims_find(connections->claims, message->claim);
	if (message->type != MESSAGE_WATCH || connection->slot < 0)
		return HOLD_BAD_REQUEST;
	connection->role = CONNECTION_PEER;
	return HOLD_OK;
}

/* Connects to the next rank's holder. All the ranks do so, which joins them in a ring. */
static bool watch_next_rank(struct connections *connections, int slot, pid_t next)
{
	struct message watch = { .type = MESSAGE_WATCH,
				 .claim = connections->claims->slots[slot].id };
	int fd = hold_socket_connect(next);
	struct connection *connection = fd < 0 ? NULL : connections_add(connections, fd);

	if (!connection)
		return false;
	connection->role = CONNECTION_PEER;
	connection->slot = slot;
	return hold_socket_send(fd, &watch) == 0;
}

static bool event_for_request(const struct message *message, enum claims_event_type *type)
{
	static const enum claims_event_type types[] = {
		[MESSAGE_ATTACH] = CLAIMS_ATTACH,   [MESSAGE_SUSPEND] = CLAIMS_SUSPEND,
		[MESSAGE_RUN] = CLAIMS_RUN,	    [MESSAGE_RENEW] = CLAIMS_RENEW,
		[MESSAGE_PERSIST] = CLAIMS_PERSIST, [MESSAGE_DROP] = CLAIMS_DROP,
	};

	if (message->type < MESSAGE_ATTACH || message->type > MESSAGE_DROP)
		return false;
	*type = types[message->type];
	if (*type == CLAIMS_DROP && message->linger)
		*type = CLAIMS_DROP_AND_LINGER;
	return true;
}

static enum hold_cause handle_request(struct connections *connections,
				      struct connection *connection, const struct message *message,
				      int64_t now_ns)
{
	enum claims_event_type type;

	if (!event_for_request(message, &type))
		return HOLD_BAD_REQUEST;
	/* If the claim ended while the request was on its way, the ENDED message is the reply. */
	if (!apply_event(connections, type, connection->slot, now_ns))
		return claims_is_live(&connections->claims->slots[connection->slot])
			       ? HOLD_BAD_REQUEST
			       : HOLD_OK;
	if (type == CLAIMS_ATTACH)
		connections->claims->slots[connection->slot].terms.release_signals = message->claim;
	if (type == CLAIMS_ATTACH && message->process.pid &&
	    !watch_next_rank(connections, connection->slot, message->process.pid))
		apply_event(connections, CLAIMS_PEER_ENDED, connection->slot, now_ns);
	connection->needs_reply = true;
	return HOLD_OK;
}

static enum hold_cause handle_message(struct connections *connections,
				      struct connection *connection, const struct message *message,
				      int64_t now_ns)
{
	if (connection->role == CONNECTION_NEW)
		return handle_first_message(connections, connection, message, now_ns);
	if (connection->role == CONNECTION_CLAIMANT)
		return handle_request(connections, connection, message, now_ns);
	if (message->type != MESSAGE_MIN_RUN)
		return HOLD_PEER;
	apply_event(connections, CLAIMS_PEER_MIN_RUN, connection->slot, now_ns);
	return HOLD_OK;
}

void connections_receive(struct connections *connections, struct connection *connection,
			 int64_t now_ns)
{
	struct message message, refusal = { .type = MESSAGE_ENDED };
	int error = hold_socket_receive(connection->fd, &message);

	if (error == -EAGAIN)
		return;
	if (error != -EPIPE) {
		refusal.outcome.cause =
			error ? HOLD_OTHER_VERSION
			      : handle_message(connections, connection, &message, now_ns);
		if (!refusal.outcome.cause)
			return;
		hold_socket_send(connection->fd, &refusal);
	}
	hang_up(connections, connection, now_ns);
}

void connections_notify_peers(struct connections *connections, bool all_end)
{
	const struct claims *claims = connections->claims;

	for_each(connection, connections->all, CONNECTIONS_MAX) {
		if (connection->role != CONNECTION_PEER)
			continue;
		if (all_end || !claims_is_live(&claims->slots[connection->slot])) {
			close_connection(connection);
			continue;
		}
		/* Ranks that ran at different times would never finish a collective. */
		if (claims->in_min_run && !connection->reported_min_run &&
		    claims->slots[connection->slot].terms.kind == HOLD_KIND_GOVERNOR)
			hold_socket_send(connection->fd,
					 &(struct message){ .type = MESSAGE_MIN_RUN });
		connection->reported_min_run = claims->in_min_run;
	}
}

/* A send fails only if the claimant is gone, which receiving shows, or has long stopped reading. */
static void reply_to_claimant(struct connections *connections, struct connection *connection,
			      struct message message)
{
	const struct claim *claim = &connections->claims->slots[connection->slot];
	bool asks = claim->phase == CLAIM_ACTIVE && claim->suspending;

	if (claim->phase == CLAIM_ENDED || (claims_is_live(claim) && message.outcome.cause)) {
		message.type = MESSAGE_ENDED;
		if (!message.outcome.cause)
			message.outcome.cause = claim->cause;
		hold_socket_send(connection->fd, &message);
		return;
	}
	message.type = connection->needs_reply ? MESSAGE_DONE : MESSAGE_NOTICE;
	message.suspended = asks && connections->claims->suspended;
	message.in_min_run = asks && !connections->claims->suspended;
	message.deadline_ns = claim->deadline_ns;
	if (claims_is_live(claim) &&
	    (connection->needs_reply || message.in_min_run != connection->reported_min_run))
		hold_socket_send(connection->fd, &message);
	connection->needs_reply = false;
	connection->reported_min_run = message.in_min_run;
}

void connections_reply_to_claimants(struct connections *connections, const struct message *state,
				    int64_t now_ns)
{
	const struct claim *slots = connections->claims->slots;

	for_each(connection, connections->all, CONNECTIONS_MAX)
		if (connection->role == CONNECTION_CLAIMANT)
			reply_to_claimant(connections, connection, *state);
	for (int slot = 0; slot < HOLD_MAX_CLAIMS; slot++)
		if (slots[slot].phase == CLAIM_ENDED)
			apply_event(connections, CLAIMS_END_REPORTED, slot, now_ns);
	/* A leaving holder hangs up only by exiting, so a claimant can take a hangup for
	 * "detached". */
	if (state->outcome.cause || claims_need(connections->claims) == CLAIMS_NEED_NOTHING)
		return;
	for_each(connection, connections->all, CONNECTIONS_MAX)
		if (connection->role == CONNECTION_CLAIMANT &&
		    slots[connection->slot].phase == CLAIM_FREE)
			close_connection(connection);
}
