/*
 * Tests the parts of rdma-probe that need no RDMA device: the handshake's encoding, the messages'
 * pattern, the percentiles and the parsing of addresses.
 */
#include "helpers/verbs/payload.h"
#include "helpers/verbs/probe_report.h"
#include "helpers/verbs/tcp_peer.h"
#include "qos/memory.h"
#include "qos/strbuf.h"
#include "support/unit.h"

#define GID(last) "\0\0\0\0\0\0\0\0\0\0\xff\xff\xc0\0\2" last

// clang-format off
static const uint8_t wire[72] =
	"GQRP" "\0\1" "\2" "\3" "\0\0\0\2" "\0\0\x10\0" "\0\x0f\x42\x40"
	"\0\0\1\x11" "\0\xab\xcd\xef" "\1\2" GID("\1")
	"\0\0\1\x12" "\0\0\0\0" "\1\2" GID("\1");
// clang-format on

static struct error error;

static struct handshake_offer make_offer(void)
{
	struct handshake_offer made = {
		HANDSHAKE_ETHERNET,
		3,
		2,
		4096,
		1000000,
		{ { .qpn = 0x111, .psn = 0xabcdef, .lid = 0x102 }, { .qpn = 0x112, .lid = 0x102 } },
	};

	for_each(record, made.records, made.qp_count)
		memcpy(&record->gid, GID("\1"), sizeof(record->gid));
	return made;
}

TEST(an_offer_has_the_documented_layout)
{
	struct handshake_offer ours = make_offer(), theirs = { 0 };
	uint8_t bytes[HANDSHAKE_MAX_BYTES];

	assert_int_equal(handshake_encode(&ours, bytes), sizeof(wire));
	assert_memory_equal(bytes, wire, sizeof(wire));
	for (size_t length = 0; length <= sizeof(wire); length++)
		assert_int_equal(handshake_decode(wire, length, &ours, true, &theirs, &error),
				 (length < 20 ? 20 : sizeof(wire)) - length);
	assert_memory_equal(&theirs, &ours, sizeof(ours));
}

TEST(each_bad_field_is_refused_as_soon_as_it_can_be)
{
	static const struct {
		size_t offset;
		const char *patch;
		size_t size;
		const char *cause;
	} cases[] = {
		{ 3, "X", 1, "not rdma-probe" },
		{ 5, "\2", 1, "version 2" },
		{ 6, "\1", 1, "is InfiniBand and ours is Ethernet" },
		{ 7, "\0", 1, "MTU code is 0" },
		{ 7, "\6", 1, "MTU code is 6" },
		{ 8, "\xff", 1, "--qps" },
		{ 14, "\0\7", 2, "size is 7" },
		{ 15, "\1", 1, "size is 4097" },
		{ 17, "\0\0\0", 3, "round trips is 0" },
		{ 19, "\x41", 1, "round trips is 1000001" },
		{ 19, "\x3f", 1, "did not adopt" },
		{ 22, "\0\1", 2, "QP number is 1" },
		{ 20, "\1", 1, "QP number" },
		{ 49, "\x11", 1, "QP 273 twice" },
		{ 50, "\1", 1, "PSN is 16777216" },
		{ 40, "\0\0\0\0\0\0", 6, "zero or multicast" },
		{ 42, "\0\0\0\0", 4, "zero or multicast" },
		{ 30, "\xff", 1, "zero or multicast" },
		{ 68, "\xe0", 1, "zero or multicast" },
		{ 56, "\xfe\x80", 2, "is IPv6" },
	};
	struct handshake_offer ours = make_offer(), theirs;
	uint8_t bytes[sizeof(wire)];

	for_each(bad, cases, ARRAY_SIZE(cases)) {
		memcpy(bytes, wire, sizeof(wire));
		memcpy(bytes + bad->offset, bad->patch, bad->size);
		assert_int_equal(handshake_decode(bytes, bad->offset < 20 ? 20 : sizeof(bytes),
						  &ours, true, &theirs, &error),
				 -1);
		assert_contains(error.text, bad->cause);
	}
}

TEST(infiniband_needs_a_unicast_lid_and_no_gid)
{
	static const uint32_t lids[] = { 0, 1, 0xbfff, 0xc000 };
	struct handshake_offer ours = make_offer(), theirs;
	uint8_t bytes[HANDSHAKE_MAX_BYTES];

	ours.link_layer = HANDSHAKE_INFINIBAND;
	for_each(lid, lids, ARRAY_SIZE(lids)) {
		ours.records[1] = (struct handshake_qp){ .qpn = 2, .lid = *lid };
		assert_int_equal(handshake_decode(bytes, handshake_encode(&ours, bytes), &ours,
						  false, &theirs, &error),
				 *lid == 1 || *lid == 0xbfff ? 0 : -1);
	}
}

TEST(any_damage_to_a_message_is_found)
{
	static const uint32_t sizes[] = { 8, 9, 64, 4096 };
	uint8_t bytes[PROBE_MAX_BYTES];

	for_each(size, sizes, ARRAY_SIZE(sizes)) {
		payload_fill(bytes, *size, 41);
		assert_true(payload_check(bytes, *size, *size, 41, &error));
		assert_false(payload_check(bytes, *size - 1, *size, 41, &error));
		assert_false(payload_check(bytes, *size, *size, 42, &error));
		assert_contains(error.text, "message 41 came in place of 42");
		for (uint32_t i = 0; i < *size; i++) {
			bytes[i] ^= 1;
			assert_false(payload_check(bytes, *size, *size, 41, &error));
			bytes[i] ^= 1;
		}
		/* The tail of the message before. */
		bytes[3] = 42;
		assert_false(payload_check(bytes, *size, *size, 42, &error));
	}
}

TEST(percentiles_are_by_nearest_rank)
{
	int64_t times_ns[] = { 50000, 15000, 40000, 20000, 35000 };
	struct probe_times times = probe_report_summarize_times(times_ns, ARRAY_SIZE(times_ns));

	assert_int_equal(times.min_us.value, 15);
	assert_int_equal(times.p50_us.value, 35);
	assert_int_equal(times.p90_us.value, 50);
	assert_int_equal(probe_report_summarize_times(times_ns, 4).p50_us.value, 20);
	assert_int_equal(probe_report_summarize_times(times_ns, 1).p99_us.value, 15);
	assert_false(probe_report_summarize_times(times_ns, 0).p50_us.known);
}

TEST(addresses_are_split)
{
	static const char *const good[][3] = {
		{ "node7", "node7", "18515" },
		{ "192.0.2.1:7", "192.0.2.1", "7" },
		{ "fe80::1%eth0", "fe80::1%eth0", "18515" },
		{ "[::1]", "::1", "18515" },
		{ "[::1]:65535", "::1", "65535" },
	};
	static const char *const bad[] = { "", ":7", "node7:", "node7:0", "[]", "[::1]7", "a:b" };
	struct tcp_peer peer;

	for (size_t i = 0; i < ARRAY_SIZE(good); i++) {
		assert_true(tcp_peer_parse_address(&peer, good[i][0], &error));
		assert_string_equal(peer.address.host, good[i][1]);
		assert_string_equal(strbuf_format("%d", peer.address.port).text, good[i][2]);
	}
	for_each(text, bad, ARRAY_SIZE(bad))
		assert_false(tcp_peer_parse_address(&peer, *text, &error));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_offer_has_the_documented_layout),
		cmocka_unit_test(each_bad_field_is_refused_as_soon_as_it_can_be),
		cmocka_unit_test(infiniband_needs_a_unicast_lid_and_no_gid),
		cmocka_unit_test(any_damage_to_a_message_is_found),
		cmocka_unit_test(percentiles_are_by_nearest_rank),
		cmocka_unit_test(addresses_are_split),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
