#include "helpers/verbs/echo.h"

#include <sched.h>

#include "helpers/verbs/payload.h"
#include "qos/memory.h"

#define WARM_UP_ROUNDS 10
/* Longer than a round trip on hardware. After it, soft-RoCE's workers may have this CPU. */
#define SPIN_NS (20 * NS_PER_US)
/* After this, an interrupt adds little to the time, and the CPU is better left to the jobs. */
#define SLEEP_AFTER_NS (2 * NS_PER_MS)
#define PEER_CHECK_MS 50
#define PEER_CHECK_NS (PEER_CHECK_MS * NS_PER_MS)

enum wanted {
	WANT_MAIL = 1 << 0,
	WANT_SENT = 1 << 1
};

static bool is_met(const struct lane *lane, unsigned wanted)
{
	return (lane->has_mail || !(wanted & WANT_MAIL)) &&
	       (!lane->is_sending || !(wanted & WANT_SENT));
}

static bool time_out(struct echo *echo, const struct lane *lane, struct error *error)
{
	error_set(error, STATUS_FAILED,
		  "%s within %d s; see what the peer printed, and the port counters on both nodes",
		  lane->is_sending ? "a send did not complete" : "no message came",
		  PEER_DEADLINE_S);
	return lanes_blame(echo->lanes, lane, error);
}

/* The clock is read before the CQ, so that time off the CPU is never taken for silence. */
static bool await(struct echo *echo, const struct lane *lane, unsigned wanted, struct error *error)
{
	int64_t began_ns = 0, check_after_ns = PEER_CHECK_NS;

	while (!is_met(lane, wanted)) {
		int64_t now_ns = clock_now_ns(&system_clock);
		int count = began_ns && now_ns - began_ns > SLEEP_AFTER_NS
				    ? lanes_poll_or_sleep(echo->lanes, PEER_CHECK_MS, error)
				    : lanes_poll(echo->lanes, error);

		if (count < 0)
			return false;
		began_ns = began_ns ? began_ns : now_ns;
		if (count || now_ns - began_ns < SPIN_NS)
			continue;
		if (now_ns - began_ns > PEER_DEADLINE_NS)
			return time_out(echo, lane, error);
		if (now_ns - began_ns > check_after_ns) {
			check_after_ns += PEER_CHECK_NS;
			if (!peer_may_go_on(echo->peer, error) || !peer_is_well(echo->peer, error))
				return false;
		}
		sched_yield();
	}
	return true;
}

static bool verify(struct echo *echo, const struct lane *lane, const uint8_t *bytes,
		   uint32_t sequence, struct error *error)
{
	return payload_check(bytes, lane->mail_bytes, echo->terms->size, sequence, error) ||
	       lanes_blame(echo->lanes, lane, error);
}

static bool take_mail(struct echo *echo, struct lane *lane, struct error *error)
{
	if (!await(echo, lane, WANT_MAIL | WANT_SENT, error))
		return false;
	lane->has_mail = false;
	return lanes_post_receive(echo->lanes, lane, error);
}

/* Checks the message only once it is on its way back, which keeps that out of the round trip. */
static bool reflect(struct echo *echo, struct lane *lane, uint32_t sequence, struct error *error)
{
	if (!take_mail(echo, lane, error))
		return false;
	uint32_t length = MIN(lane->mail_bytes, PROBE_MAX_BYTES);

	memcpy(lane->outbox, lane->inbox, length);
	return lanes_post_send(echo->lanes, lane, length, error) &&
	       (echo->mode == PROBE_LOOPBACK || verify(echo, lane, lane->outbox, sequence, error));
}

static bool time_trip(struct echo *echo, struct lane *lane, uint32_t sequence, int64_t *time_ns,
		      struct error *error)
{
	payload_fill(lane->outbox, echo->terms->size, sequence);
	int64_t posted_ns = clock_now_ns(&system_clock);

	if (!lanes_post_send(echo->lanes, lane, echo->terms->size, error) ||
	    (echo->mode == PROBE_LOOPBACK &&
	     !reflect(echo, lane + echo->terms->qp_count, sequence, error)) ||
	    !take_mail(echo, lane, error))
		return false;
	*time_ns = lane->mail_ns - posted_ns;
	return verify(echo, lane, lane->inbox, sequence, error);
}

static bool take_turn(struct echo *echo, uint32_t sequence, struct error *error)
{
	size_t index = sequence % echo->terms->qp_count;
	struct lane *lane = &echo->lanes->items[index];
	bool is_done;

	if (echo->mode == PROBE_SERVER)
		is_done = reflect(echo, lane, sequence, error);
	else
		is_done = time_trip(
			echo, lane, sequence,
			&echo->times_ns[index * echo->terms->round_trips + echo->done[index]],
			error);
	echo->done[index] += is_done && sequence / echo->terms->qp_count >= WARM_UP_ROUNDS;
	return is_done;
}

bool echo_run(struct echo *echo, struct error *error)
{
	const struct exchange *terms = echo->terms;
	uint32_t turns = (WARM_UP_ROUNDS + terms->round_trips) * terms->qp_count;

	if (echo->mode != PROBE_SERVER)
		echo->times_ns =
			memory_alloc((size_t)terms->qp_count * terms->round_trips, sizeof(int64_t));
	for (uint32_t sequence = 0; sequence < turns; sequence++)
		if (!peer_may_go_on(echo->peer, error) || !take_turn(echo, sequence, error))
			return false;
	for_each(lane, echo->lanes->items, echo->lanes->count)
		if (!await(echo, lane, WANT_SENT, error))
			return false;
	return true;
}
