#include "helpers/hold/connections.h"

#include <errno.h>
#include <unistd.h>

#include "hold/protocol/hold_socket.h"
#include "qos/memory.h"

static bool step(struct links *links, enum claims_event_type type, int slot, int64_t now_ns)
{
	return claims_step(links->claims, &(struct claims_event){ .type = type, .slot = slot },
			   now_ns);
}

static void close_link(struct link *link)
{
	close(link->fd);
	link->role = LINK_CLOSED;
}

struct link *links_add(struct links *links, int fd)
{
	pid_t pid = channel_peer(fd);

	for_each(link, links->all, LINKS_MAX) {
		if (link->role == LINK_CLOSED && pid > 0) {
			*link = (struct link){ .role = LINK_NEW, .fd = fd, .pid = pid };
			return link;
		}
	}
	close(fd);
	return NULL;
}

static void hang_up(struct links *links, struct link *link, int64_t now_ns)
{
	if (link->role == LINK_CLAIMANT)
		step(links, CLAIMS_HANG_UP, link->slot, now_ns);
	else if (link->role == LINK_PEER)
		step(links, CLAIMS_PEER_ENDED, link->slot, now_ns);
	close_link(link);
}

static enum hold_cause place(struct links *links, struct link *link, const struct message *message,
			     int64_t now_ns)
{
	struct claims_event event = {
		.type = CLAIMS_PLACE,
		.slot = claims_spare_slot(links->claims),
		.id = message->claim,
		.claimant = link->pid,
		.terms = message->terms,
	};

	if (!process_id_equal(message->process, links->process))
		return HOLD_NO_PROCESS;
	if (event.slot < 0)
		return HOLD_TOO_MANY_CLAIMS;
	if (!claims_step(links->claims, &event, now_ns))
		return HOLD_BAD_REQUEST;
	for_each(former, links->all, LINKS_MAX)
		if (former->role >= LINK_CLAIMANT && former->slot == event.slot)
			close_link(former);
	link->role = LINK_CLAIMANT;
	link->slot = event.slot;
	link->owed = true;
	return HOLD_OK;
}

static enum hold_cause greet(struct links *links, struct link *link, const struct message *message,
			     int64_t now_ns)
{
	if (message->type == MESSAGE_CLAIM)
		return place(links, link, message, now_ns);
	link->slot = claims_find(links->claims, message->claim);
	if (message->type != MESSAGE_WATCH || link->slot < 0)
		return HOLD_BAD_REQUEST;
	link->role = LINK_PEER;
	return HOLD_OK;
}

/* Each rank watches the next, which closes the ring. */
static bool watch_next(struct links *links, int slot, pid_t next)
{
	struct message watch = { .type = MESSAGE_WATCH, .claim = links->claims->slots[slot].id };
	int fd = channel_connect(next);
	struct link *link = fd < 0 ? NULL : links_add(links, fd);

	if (!link)
		return false;
	link->role = LINK_PEER;
	link->slot = slot;
	return channel_send(fd, &watch) == 0;
}

static bool event_for(const struct message *message, enum claims_event_type *type)
{
	static const enum claims_event_type types[] = {
		[MESSAGE_ATTACH] = CLAIMS_ATTACH, [MESSAGE_SUSPEND] = CLAIMS_SUSPEND,
		[MESSAGE_RUN] = CLAIMS_RUN,	  [MESSAGE_RENEW] = CLAIMS_RENEW,
		[MESSAGE_UNTIE] = CLAIMS_UNTIE,	  [MESSAGE_DROP] = CLAIMS_DROP,
	};

	if (message->type < MESSAGE_ATTACH || message->type > MESSAGE_DROP)
		return false;
	*type = types[message->type];
	if (*type == CLAIMS_DROP && message->linger)
		*type = CLAIMS_DROP_AND_LINGER;
	return true;
}

static enum hold_cause obey(struct links *links, struct link *link, const struct message *message,
			    int64_t now_ns)
{
	enum claims_event_type type;

	if (!event_for(message, &type))
		return HOLD_BAD_REQUEST;
	/* A request can cross the end of its claim, and then that is the answer. */
	if (!step(links, type, link->slot, now_ns))
		return claims_is_live(&links->claims->slots[link->slot]) ? HOLD_BAD_REQUEST
									 : HOLD_OK;
	if (type == CLAIMS_ATTACH && message->process.pid &&
	    !watch_next(links, link->slot, message->process.pid))
		step(links, CLAIMS_PEER_ENDED, link->slot, now_ns);
	link->owed = true;
	return HOLD_OK;
}

static enum hold_cause handle(struct links *links, struct link *link, const struct message *message,
			      int64_t now_ns)
{
	if (link->role == LINK_NEW)
		return greet(links, link, message, now_ns);
	if (link->role == LINK_CLAIMANT)
		return obey(links, link, message, now_ns);
	if (message->type != MESSAGE_REST)
		return HOLD_PEER;
	step(links, CLAIMS_PEER_RESTS, link->slot, now_ns);
	return HOLD_OK;
}

void links_receive(struct links *links, struct link *link, int64_t now_ns)
{
	struct message message, refusal = { .type = MESSAGE_ENDED };
	int error = channel_receive(link->fd, &message);

	if (error == -EAGAIN)
		return;
	if (error != -EPIPE) {
		refusal.outcome.cause =
			error ? HOLD_OTHER_VERSION : handle(links, link, &message, now_ns);
		if (!refusal.outcome.cause)
			return;
		channel_send(link->fd, &refusal);
	}
	hang_up(links, link, now_ns);
}

void links_tell_peers(struct links *links, bool all_end)
{
	const struct claims *claims = links->claims;

	for_each(link, links->all, LINKS_MAX) {
		if (link->role != LINK_PEER)
			continue;
		if (all_end || !claims_is_live(&claims->slots[link->slot])) {
			close_link(link);
			continue;
		}
		/* Ranks that ran at different times would never finish a collective. */
		if (claims->resting && !link->told_resting &&
		    claims->slots[link->slot].terms.kind == HOLD_KIND_GOVERNOR)
			channel_send(link->fd, &(struct message){ .type = MESSAGE_REST });
		link->told_resting = claims->resting;
	}
}

/* A send fails only if the claimant is gone, which receiving shows, or has long stopped reading. */
static void tell_claimant(struct links *links, struct link *link, struct message message)
{
	const struct claim *claim = &links->claims->slots[link->slot];
	bool asks = claim->phase == CLAIM_STANDING && claim->suspending;

	if (claim->phase == CLAIM_ENDED || (claims_is_live(claim) && message.outcome.cause)) {
		message.type = MESSAGE_ENDED;
		if (!message.outcome.cause)
			message.outcome.cause = claim->cause;
		channel_send(link->fd, &message);
		return;
	}
	message.type = link->owed ? MESSAGE_DONE : MESSAGE_NOTICE;
	message.suspended = asks && links->claims->suspended;
	message.resting = asks && !links->claims->suspended;
	message.deadline_ns = claim->deadline_ns;
	if (claims_is_live(claim) && (link->owed || message.resting != link->told_resting))
		channel_send(link->fd, &message);
	link->owed = false;
	link->told_resting = message.resting;
}

void links_tell_claimants(struct links *links, const struct message *facts, int64_t now_ns)
{
	const struct claim *slots = links->claims->slots;

	for_each(link, links->all, LINKS_MAX)
		if (link->role == LINK_CLAIMANT)
			tell_claimant(links, link, *facts);
	for (int slot = 0; slot < HOLD_MAX_CLAIMS; slot++)
		if (slots[slot].phase == CLAIM_ENDED)
			step(links, CLAIMS_TOLD, slot, now_ns);
	/* A holder that is leaving hangs up by exiting, so that the hangup means "detached". */
	if (facts->outcome.cause || claims_need(links->claims) == CLAIMS_NEED_NOTHING)
		return;
	for_each(link, links->all, LINKS_MAX)
		if (link->role == LINK_CLAIMANT && slots[link->slot].phase == CLAIM_FREE)
			close_link(link);
}
