/*
 * Encodes and checks the offer that two `rdma-probe` processes send each other over TCP before they
 * connect their queue pairs (QPs). An offer has the test's parameters and the address of each QP.
 * These functions do no I/O; tcp_peer.c does. docs/rdma.md gives the byte layout, which must stay
 * stable because the two ends may be of different versions.
 */
#ifndef HELPERS_VERBS_HANDSHAKE_H
#define HELPERS_VERBS_HANDSHAKE_H

#include <netinet/in.h>

#include "helpers/verbs/probe.h"

#define HANDSHAKE_HEADER_BYTES 20
#define HANDSHAKE_RECORD_BYTES 26
#define HANDSHAKE_MAX_BYTES (HANDSHAKE_HEADER_BYTES + PROBE_MAX_QPS * HANDSHAKE_RECORD_BYTES)
/* QP numbers and packet sequence numbers have 24 bits. */
#define HANDSHAKE_MAX_24_BITS 0xffffffU

enum handshake_link {
	HANDSHAKE_INFINIBAND = 1,
	HANDSHAKE_ETHERNET = 2
};

/* This is what the other side needs in order to connect to one QP. */
struct handshake_qp {
	uint32_t qpn;	     /* QP number */
	uint32_t psn;	     /* first packet sequence number */
	uint32_t lid;	     /* address on InfiniBand */
	struct in6_addr gid; /* address on RoCE */
};

struct handshake_offer {
	uint32_t link_layer; /* enum handshake_link */
	uint32_t mtu_code;   /* enum ibv_mtu */
	uint32_t qp_count;
	uint32_t size;	      /* of a message, in bytes */
	uint32_t round_trips; /* on each QP */
	struct handshake_qp records[PROBE_MAX_QPS];
};

const char *handshake_link_name(uint32_t link_layer);

/* Writes @offer to @bytes, and returns its length. */
size_t handshake_encode(const struct handshake_offer *offer, uint8_t bytes[HANDSHAKE_MAX_BYTES]);

/*
 * Decodes as much of the peer's offer as has arrived, and checks it against @ours. A server's offer
 * (@is_from_server) must also repeat our size and round trips. Returns how many more bytes to read,
 * 0 once @theirs is complete, or -1 with @error set if the offer is refused.
 */
int handshake_decode(const uint8_t *bytes, size_t length, const struct handshake_offer *ours,
		     bool is_from_server, struct handshake_offer *theirs, struct error *error);

/* Returns whether an offer can start with these bytes, however few they are. */
bool handshake_has_magic(const uint8_t *bytes, size_t length);

#endif
