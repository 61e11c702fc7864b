#include "helpers/verbs/handshake.h"

#include <string.h>

#include "qos/memory.h"

#define MAGIC "GQRP"
#define MAGIC_BYTES 4
#define PROTOCOL_VERSION 1
#define LARGEST_MTU_CODE 5
/* QPs 0 and 1 are reserved for management. */
#define FIRST_ORDINARY_QPN 2
#define LAST_UNICAST_LID 0xbfff
/* An IPv4-mapped GID holds the IPv4 address from this byte on. */
#define IPV4_OFFSET 12

static void write_big_endian(uint8_t **next, uint32_t value, int bytes)
{
	while (bytes--)
		*(*next)++ = (uint8_t)(value >> 8 * bytes);
}

static uint32_t read_big_endian(const uint8_t **next, int bytes)
{
	uint32_t value = 0;

	while (bytes--)
		value = value << 8 | *(*next)++;
	return value;
}

const char *handshake_link_name(uint32_t link_layer)
{
	if (link_layer == HANDSHAKE_INFINIBAND)
		return "InfiniBand";
	return link_layer == HANDSHAKE_ETHERNET ? "Ethernet" : "unknown";
}

size_t handshake_encode(const struct handshake_offer *offer, uint8_t bytes[HANDSHAKE_MAX_BYTES])
{
	uint8_t *next = mempcpy(bytes, MAGIC, MAGIC_BYTES);

	write_big_endian(&next, PROTOCOL_VERSION, 2);
	write_big_endian(&next, offer->link_layer, 1);
	write_big_endian(&next, offer->mtu_code, 1);
	write_big_endian(&next, offer->qp_count, 4);
	write_big_endian(&next, offer->size, 4);
	write_big_endian(&next, offer->round_trips, 4);
	for_each(record, offer->records, offer->qp_count) {
		write_big_endian(&next, record->qpn, 4);
		write_big_endian(&next, record->psn, 4);
		write_big_endian(&next, record->lid, 2);
		next = mempcpy(next, &record->gid, sizeof(record->gid));
	}
	return (size_t)(next - bytes);
}

bool handshake_has_magic(const uint8_t *bytes, size_t length)
{
	return !length || memcmp(bytes, MAGIC, MIN(length, MAGIC_BYTES)) == 0;
}

static bool check_range(const char *what, uint32_t value, uint32_t min, uint32_t max,
			struct error *error)
{
	return (value >= min && value <= max) ||
	       error_set(error, STATUS_FAILED,
			 "the peer's %s is %u, outside %u to %u; run the same gputop-qos there",
			 what, value, min, max);
}

static bool check_header(const struct handshake_offer *ours, const struct handshake_offer *theirs,
			 struct error *error)
{
	if (theirs->link_layer != ours->link_layer)
		return error_set(error, STATUS_FAILED,
				 "the peer's link layer is %s and ours is %s; choose ports of one "
				 "kind with --device",
				 handshake_link_name(theirs->link_layer),
				 handshake_link_name(ours->link_layer));
	if (theirs->qp_count != ours->qp_count)
		return error_set(error, STATUS_FAILED,
				 "the peer's QP count is %u and ours is %u; give both sides the "
				 "same --qps",
				 theirs->qp_count, ours->qp_count);
	return check_range("MTU code", theirs->mtu_code, 1, LARGEST_MTU_CODE, error) &&
	       check_range("message size", theirs->size, PROBE_MIN_BYTES, PROBE_MAX_BYTES, error) &&
	       check_range("number of round trips", theirs->round_trips, 1, PROBE_MAX_ROUND_TRIPS,
			   error);
}

static bool decode_header(const uint8_t *bytes, const struct handshake_offer *ours,
			  bool is_from_server, struct handshake_offer *theirs, struct error *error)
{
	const uint8_t *next = bytes + MAGIC_BYTES;
	uint32_t version = read_big_endian(&next, 2);

	if (version != PROTOCOL_VERSION)
		return error_set(error, STATUS_FAILED,
				 "the peer speaks version %u and we speak %d; run the same "
				 "gputop-qos there",
				 version, PROTOCOL_VERSION);
	theirs->link_layer = read_big_endian(&next, 1);
	theirs->mtu_code = read_big_endian(&next, 1);
	theirs->qp_count = read_big_endian(&next, 4);
	theirs->size = read_big_endian(&next, 4);
	theirs->round_trips = read_big_endian(&next, 4);
	if (!check_header(ours, theirs, error))
		return false;
	if (is_from_server &&
	    (theirs->size != ours->size || theirs->round_trips != ours->round_trips))
		return error_set(error, STATUS_FAILED,
				 "the peer did not adopt our message size and round trips; run the "
				 "same gputop-qos there");
	return true;
}

static bool is_unicast(const struct in6_addr *gid)
{
	const uint8_t *next = gid->s6_addr + IPV4_OFFSET;
	uint32_t ipv4 = read_big_endian(&next, 4);

	if (IN6_IS_ADDR_V4MAPPED(gid))
		return ipv4 != INADDR_ANY && ipv4 != INADDR_BROADCAST && !IN_MULTICAST(ipv4);
	return !IN6_IS_ADDR_UNSPECIFIED(gid) && !IN6_IS_ADDR_MULTICAST(gid);
}

static bool check_address(const struct handshake_offer *ours, const struct handshake_qp *record,
			  struct error *error)
{
	bool is_ipv4 = IN6_IS_ADDR_V4MAPPED(&record->gid);

	if (ours->link_layer == HANDSHAKE_INFINIBAND)
		return check_range("LID", record->lid, 1, LAST_UNICAST_LID, error);
	if (!is_unicast(&record->gid))
		return error_set(error, STATUS_FAILED,
				 "the peer's GID is zero or multicast; choose another there with "
				 "--gid-index");
	if (is_ipv4 != IN6_IS_ADDR_V4MAPPED(&ours->records[0].gid))
		return error_set(error, STATUS_FAILED,
				 "the peer's GID is IPv%d and ours is not; choose GIDs of one "
				 "family with --gid-index",
				 is_ipv4 ? 4 : 6);
	return true;
}

static bool decode_record(const uint8_t *next, const struct handshake_offer *ours,
			  struct handshake_offer *theirs, size_t index, struct error *error)
{
	struct handshake_qp *record = &theirs->records[index];

	record->qpn = read_big_endian(&next, 4);
	record->psn = read_big_endian(&next, 4);
	record->lid = read_big_endian(&next, 2);
	memcpy(&record->gid, next, sizeof(record->gid));
	for_each(earlier, theirs->records, index)
		if (earlier->qpn == record->qpn)
			return error_set(
				error, STATUS_FAILED,
				"the peer names QP %u twice; run the same gputop-qos there",
				record->qpn);
	return check_range("QP number", record->qpn, FIRST_ORDINARY_QPN, HANDSHAKE_MAX_24_BITS,
			   error) &&
	       check_range("PSN", record->psn, 0, HANDSHAKE_MAX_24_BITS, error) &&
	       check_address(ours, record, error);
}

int handshake_decode(const uint8_t *bytes, size_t length, const struct handshake_offer *ours,
		     bool is_from_server, struct handshake_offer *theirs, struct error *error)
{
	if (!handshake_has_magic(bytes, length)) {
		error_set(error, STATUS_FAILED,
			  "the peer is not rdma-probe (perftest and ibv_rc_pingpong use the same "
			  "TCP port); run gputop-qos rdma-probe there, or choose another port");
		return -1;
	}
	if (length < HANDSHAKE_HEADER_BYTES)
		return (int)(HANDSHAKE_HEADER_BYTES - length);
	if (!decode_header(bytes, ours, is_from_server, theirs, error))
		return -1;
	size_t full_length = HANDSHAKE_HEADER_BYTES + theirs->qp_count * HANDSHAKE_RECORD_BYTES;

	if (length < full_length)
		return (int)(full_length - length);
	for (size_t i = 0; i < theirs->qp_count; i++)
		if (!decode_record(bytes + HANDSHAKE_HEADER_BYTES + i * HANDSHAKE_RECORD_BYTES,
				   ours, theirs, i, error))
			return -1;
	return 0;
}
