/*
 * The measuring step of `rdma-probe`. The client sends a message, the server sends it back, and the
 * client times and verifies it. One message is in flight at a time, on each QP in turn. In a
 * loopback test this process plays both parts.
 */
#ifndef HELPERS_VERBS_ECHO_H
#define HELPERS_VERBS_ECHO_H

#include "helpers/verbs/qp_set.h"
#include "helpers/verbs/tcp_peer.h"

/* The caller sets `qps`, `peer`, `mode` and `offer`, and zeroes the rest. */
struct echo_test {
	struct qp_set *qps;
	struct tcp_peer *peer;
	enum probe_mode mode;
	const struct handshake_offer *offer; /* the agreed QP count, size and round trips */

	size_t done[PROBE_MAX_QPS]; /* round trips of each QP, without the warm-up */
	int64_t *times_ns;	    /* offer->round_trips entries for each QP; NULL in a server */
};

/* Runs all the round trips. The caller frees times_ns, also after a failure. */
bool echo_run(struct echo_test *echo, struct error *error);

#endif
