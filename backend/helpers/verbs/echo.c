#include "helpers/verbs/echo.h"

#include <sched.h>

#include "helpers/verbs/payload.h"
#include "qos/memory.h"

#define WARM_UP_ROUNDS 10
/*
 * A wait spins for this long, which is more than a round trip on hardware. Then it yields the CPU
 * between polls, because soft-RoCE moves packets on kernel workers that need it.
 */
#define SPIN_NS (20 * NS_PER_US)
/* After this long a wait sleeps: an interrupt then adds little, and the jobs can use the CPU. */
#define SLEEP_AFTER_NS (2 * NS_PER_MS)
#define PEER_CHECK_MS 50
#define PEER_CHECK_NS (PEER_CHECK_MS * NS_PER_MS)

enum awaited_completion {
	WANT_RECEIVED = 1 << 0,
	WANT_SENT = 1 << 1
};

static bool has_completions(const struct rc_qp *qp, unsigned wanted)
{
	return (qp->has_received || !(wanted & WANT_RECEIVED)) &&
	       (!qp->is_sending || !(wanted & WANT_SENT));
}

static bool set_timeout_error(struct echo_test *echo, const struct rc_qp *qp, struct error *error)
{
	error_set(error, STATUS_FAILED,
		  "%s within %d s; see what the peer printed, and the port counters on both nodes",
		  qp->is_sending ? "a send did not complete" : "no message came", PEER_DEADLINE_S);
	return qp_set_name_in_error(echo->qps, qp, error);
}

/*
 * Polls until @qp has the completions in @wanted. The clock is read before the CQ, so that time
 * which we spent off the CPU is never mistaken for a silent peer.
 */
static bool wait_for_completions(struct echo_test *echo, const struct rc_qp *qp, unsigned wanted,
				 struct error *error)
{
	int64_t began_ns = 0, check_after_ns = PEER_CHECK_NS;

	while (!has_completions(qp, wanted)) {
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
			return set_timeout_error(echo, qp, error);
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

static bool verify_message(struct echo_test *echo, const struct rc_qp *qp, const uint8_t *bytes,
			   uint32_t sequence, struct error *error)
{
	return payload_check(bytes, qp->received_bytes, echo->offer->size, sequence, error) ||
	       qp_set_name_in_error(echo->qps, qp, error);
}

static bool receive_message(struct echo_test *echo, struct rc_qp *qp, struct error *error)
{
	if (!wait_for_completions(echo, qp, WANT_RECEIVED | WANT_SENT, error))
		return false;
	qp->has_received = false;
	return qp_set_post_receive(echo->qps, qp, error);
}

/*
 * Receives a message and sends it back. It is verified only after the send, which keeps that work
 * out of the measured time. In a loopback test only the sender verifies.
 */
static bool echo_message(struct echo_test *echo, struct rc_qp *qp, uint32_t sequence,
			 struct error *error)
{
	if (!receive_message(echo, qp, error))
		return false;
	uint32_t length = MIN(qp->received_bytes, PROBE_MAX_BYTES);

	memcpy(qp->send_buffer, qp->receive_buffer, length);
	return qp_set_post_send(echo->qps, qp, length, error) &&
	       (echo->mode == PROBE_LOOPBACK ||
		verify_message(echo, qp, qp->send_buffer, sequence, error));
}

static bool time_round_trip(struct echo_test *echo, struct rc_qp *qp, uint32_t sequence,
			    int64_t *time_ns, struct error *error)
{
	payload_fill(qp->send_buffer, echo->offer->size, sequence);
	int64_t posted_ns = clock_now_ns(&system_clock);

	if (!qp_set_post_send(echo->qps, qp, echo->offer->size, error) ||
	    (echo->mode == PROBE_LOOPBACK &&
	     !echo_message(echo, qp + echo->offer->qp_count, sequence, error)) ||
	    !receive_message(echo, qp, error))
		return false;
	*time_ns = qp->received_ns - posted_ns;
	return verify_message(echo, qp, qp->receive_buffer, sequence, error);
}

/* The times of the warm-up rounds are overwritten, because `done` does not advance for them. */
static bool run_round_trip(struct echo_test *echo, uint32_t sequence, struct error *error)
{
	size_t index = sequence % echo->offer->qp_count;
	struct rc_qp *qp = &echo->qps->items[index];
	bool is_done;

	if (echo->mode == PROBE_SERVER)
		is_done = echo_message(echo, qp, sequence, error);
	else
		is_done = time_round_trip(
			echo, qp, sequence,
			&echo->times_ns[index * echo->offer->round_trips + echo->done[index]],
			error);
	echo->done[index] += is_done && sequence / echo->offer->qp_count >= WARM_UP_ROUNDS;
	return is_done;
}

bool echo_run(struct echo_test *echo, struct error *error)
{
	const struct handshake_offer *offer = echo->offer;
	uint32_t total = (WARM_UP_ROUNDS + offer->round_trips) * offer->qp_count;

	if (echo->mode != PROBE_SERVER)
		echo->times_ns =
			memory_alloc((size_t)offer->qp_count * offer->round_trips, sizeof(int64_t));
	for (uint32_t sequence = 0; sequence < total; sequence++)
		if (!tcp_peer_check_not_stopped(echo->peer, error) ||
		    !run_round_trip(echo, sequence, error))
			return false;
	for_each(qp, echo->qps->items, echo->qps->count)
		if (!wait_for_completions(echo, qp, WANT_SENT, error))
			return false;
	return true;
}
