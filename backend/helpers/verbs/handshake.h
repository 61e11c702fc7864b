/* What two probes tell each other over TCP, as functions between bytes and structs. */
#ifndef HELPERS_VERBS_HANDSHAKE_H
#define HELPERS_VERBS_HANDSHAKE_H

#include <netinet/in.h>

#include "helpers/verbs/probe.h"

#define EXCHANGE_HEADER_BYTES 20
#define EXCHANGE_RECORD_BYTES 26
#define EXCHANGE_MAX_BYTES (EXCHANGE_HEADER_BYTES + PROBE_MAX_QPS * EXCHANGE_RECORD_BYTES)
#define EXCHANGE_MAX_24_BITS 0xffffffU

enum exchange_link {
	EXCHANGE_INFINIBAND = 1,
	EXCHANGE_ETHERNET = 2
};

struct exchange_record {
	uint32_t qpn, psn, lid;
	struct in6_addr gid;
};

struct exchange {
	uint32_t link_layer; /* enum exchange_link */
	uint32_t mtu_code;   /* enum ibv_mtu */
	uint32_t qp_count, size, round_trips;
	struct exchange_record records[PROBE_MAX_QPS];
};

const char *exchange_link_name(uint32_t link_layer);

/* Returns the length. */
size_t exchange_encode(const struct exchange *offer, uint8_t bytes[EXCHANGE_MAX_BYTES]);

/*
 * Judges as much of the peer's offer as has come, against @ours. An answer, which is a server's
 * offer, must repeat our size and round trips. Returns how many bytes to read next, 0 once @theirs
 * is whole, or -1 to refuse it.
 */
int exchange_decode(const uint8_t *bytes, size_t length, const struct exchange *ours,
		    bool is_answer, struct exchange *theirs, struct error *error);

/* Whether these first bytes can be a probe's. */
bool exchange_has_magic(const uint8_t *bytes, size_t length);

#endif
