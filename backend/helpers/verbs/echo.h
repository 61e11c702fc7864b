/* The round trips: one message in flight, on each QP in turn. */
#ifndef HELPERS_VERBS_ECHO_H
#define HELPERS_VERBS_ECHO_H

#include "helpers/verbs/qp_set.h"
#include "helpers/verbs/tcp_peer.h"

/* Set the first members, and zero the rest. */
struct echo_test {
	struct qp_set *qps;
	struct tcp_peer *peer;
	enum probe_mode mode;
	const struct handshake_offer *terms;

	size_t done[PROBE_MAX_QPS]; /* recorded round trips */
	int64_t *times_ns;	    /* terms->round_trips places for each QP; NULL for a server */
};

/* The caller frees times_ns, whatever the outcome. */
bool echo_run(struct echo_test *echo, struct error *error);

#endif
