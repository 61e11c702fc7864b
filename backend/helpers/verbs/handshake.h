/* What two probes tell each other over TCP, as functions between bytes and structs. */
#ifndef HELPERS_VERBS_HANDSHAKE_H
#define HELPERS_VERBS_HANDSHAKE_H

#include <netinet/in.h>

#include "helpers/verbs/probe.h"

#define HANDSHAKE_HEADER_BYTES 20
#define HANDSHAKE_RECORD_BYTES 26
#define HANDSHAKE_MAX_BYTES (HANDSHAKE_HEADER_BYTES + PROBE_MAX_QPS * HANDSHAKE_RECORD_BYTES)
#define HANDSHAKE_MAX_24_BITS 0xffffffU

enum handshake_link {
	HANDSHAKE_INFINIBAND = 1,
	HANDSHAKE_ETHERNET = 2
};

struct handshake_qp {
	uint32_t qpn, psn, lid;
	struct in6_addr gid;
};

struct handshake_offer {
	uint32_t link_layer; /* enum handshake_link */
	uint32_t mtu_code;   /* enum ibv_mtu */
	uint32_t qp_count, size, round_trips;
	struct handshake_qp records[PROBE_MAX_QPS];
};

const char *handshake_link_name(uint32_t link_layer);

/* Returns the length. */
size_t handshake_encode(const struct handshake_offer *offer, uint8_t bytes[HANDSHAKE_MAX_BYTES]);

/*
 * Judges as much of the peer's offer as has come, against @ours. An answer, which is a server's
 * offer, must repeat our size and round trips. Returns how many bytes to read next, 0 once @theirs
 * is whole, or -1 to refuse it.
 */
int handshake_decode(const uint8_t *bytes, size_t length, const struct handshake_offer *ours,
		     bool is_answer, struct handshake_offer *theirs, struct error *error);

/* Whether these first bytes can be a probe's. */
bool handshake_has_magic(const uint8_t *bytes, size_t length);

#endif
