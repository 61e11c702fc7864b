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

enum awaited_completion {
	WANT_MAIL = 1 << 0,
	WANT_SENT = 1 << 1
};

static bool is_met(const struct rc_qp *qp, unsigned wanted)
{
	return (qp->has_received || !(wanted & WANT_MAIL)) &&
	       (!qp->is_sending || !(wanted & WANT_SENT));
}

static bool time_out(struct echo_test *echo, const struct rc_qp *qp, struct error *error)
{
	error_set(error, STATUS_FAILED,
		  "%s within %d s; see what the peer printed, and the port counters on both nodes",
		  qp->is_sending ? "a send did not complete" : "no message came", PEER_DEADLINE_S);
	return qp_set_name_in_error(echo->qps, qp, error);
}

/* The clock is read before the CQ, so that time off the CPU is never taken for silence. */
static bool await(struct echo_test *echo, const struct rc_qp *qp, unsigned wanted,
		  struct error *error)
{
	int64_t began_ns = 0, check_after_ns = PEER_CHECK_NS;

	while (!is_met(qp, wanted)) {
		int64_t now_ns = clock_now_ns(&system_clock);
		int count = began_ns && now_ns - began_ns > SLEEP_AFTER_NS
				    ? qp_set_poll_or_sleep(echo->qps, PEER_CHECK_MS, error)
				    : qp_set_poll(echo->qps, error);

		if (count < 0)
			return false;
		began_ns = began_ns ? began_ns : now_ns;
		if (count || now_ns - began_ns < SPIN_NS)
			continue;
		if (now_ns - began_ns > PEER_DEADLINE_NS)
			return time_out(echo, qp, error);
		if (now_ns - began_ns > check_after_ns) {
			check_after_ns += PEER_CHECK_NS;
			if (!tcp_peer_check_not_stopped(echo->peer, error) ||
			    !tcp_peer_check_status(echo->peer, error))
				return false;
		}
		sched_yield();
	}
	return true;
}

static bool verify(struct echo_test *echo, const struct rc_qp *qp, const uint8_t *bytes,
		   uint32_t sequence, struct error *error)
{
	return payload_check(bytes, qp->received_bytes, echo->terms->size, sequence, error) ||
	       qp_set_name_in_error(echo->qps, qp, error);
}

static bool take_mail(struct echo_test *echo, struct rc_qp *qp, struct error *error)
{
	if (!await(echo, qp, WANT_MAIL | WANT_SENT, error))
		return false;
	qp->has_received = false;
	return qp_set_post_receive(echo->qps, qp, error);
}

/* Checks the message only once it is on its way back, which keeps that out of the round trip. */
static bool reflect(struct echo_test *echo, struct rc_qp *qp, uint32_t sequence,
		    struct error *error)
{
	if (!take_mail(echo, qp, error))
		return false;
	uint32_t length = MIN(qp->received_bytes, PROBE_MAX_BYTES);

	memcpy(qp->send_buffer, qp->receive_buffer, length);
	return qp_set_post_send(echo->qps, qp, length, error) &&
	       (echo->mode == PROBE_LOOPBACK || verify(echo, qp, qp->send_buffer, sequence, error));
}

static bool time_trip(struct echo_test *echo, struct rc_qp *qp, uint32_t sequence, int64_t *time_ns,
		      struct error *error)
{
	payload_fill(qp->send_buffer, echo->terms->size, sequence);
	int64_t posted_ns = clock_now_ns(&system_clock);

	if (!qp_set_post_send(echo->qps, qp, echo->terms->size, error) ||
	    (echo->mode == PROBE_LOOPBACK &&
	     !reflect(echo, qp + echo->terms->qp_count, sequence, error)) ||
	    !take_mail(echo, qp, error))
		return false;
	*time_ns = qp->received_ns - posted_ns;
	return verify(echo, qp, qp->receive_buffer, sequence, error);
}

static bool take_turn(struct echo_test *echo, uint32_t sequence, struct error *error)
{
	size_t index = sequence % echo->terms->qp_count;
	struct rc_qp *qp = &echo->qps->items[index];
	bool is_done;

	if (echo->mode == PROBE_SERVER)
		is_done = reflect(echo, qp, sequence, error);
	else
		is_done = time_trip(
			echo, qp, sequence,
			&echo->times_ns[index * echo->terms->round_trips + echo->done[index]],
			error);
	echo->done[index] += is_done && sequence / echo->terms->qp_count >= WARM_UP_ROUNDS;
	return is_done;
}

bool echo_run(struct echo_test *echo, struct error *error)
{
	const struct handshake_offer *terms = echo->terms;
	uint32_t turns = (WARM_UP_ROUNDS + terms->round_trips) * terms->qp_count;

	if (echo->mode != PROBE_SERVER)
		echo->times_ns =
			memory_alloc((size_t)terms->qp_count * terms->round_trips, sizeof(int64_t));
	for (uint32_t sequence = 0; sequence < turns; sequence++)
		if (!tcp_peer_check_not_stopped(echo->peer, error) ||
		    !take_turn(echo, sequence, error))
			return false;
	for_each(qp, echo->qps->items, echo->qps->count)
		if (!await(echo, qp, WANT_SENT, error))
			return false;
	return true;
}
