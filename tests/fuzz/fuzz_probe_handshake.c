/* Fuzzes the decoder of the offer that `rdma-probe` receives from another host. */
#include "fuzz.h"
#include "helpers/verbs/handshake.h"

/* This reads in the same steps as the probe. An accepted offer must encode to the same bytes. */
static void decode_in_steps(const uint8_t *bytes, size_t size, const struct handshake_offer *ours,
			    bool is_from_server)
{
	uint8_t again[HANDSHAKE_MAX_BYTES];
	struct handshake_offer theirs;
	struct error error;
	size_t length = 0;
	int wanted;

	while ((wanted = handshake_decode(bytes, length, ours, is_from_server, &theirs, &error)) >
	       0) {
		assert(length + (size_t)wanted <= HANDSHAKE_MAX_BYTES);
		if (length == size)
			return;
		length = size - length < (size_t)wanted ? size : length + (size_t)wanted;
	}
	if (wanted == 0)
		assert(handshake_encode(&theirs, again) == length && !memcmp(again, bytes, length));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct handshake_offer ours = { .size = 64, .round_trips = 1000 };

	for (ours.link_layer = 1; ours.link_layer <= HANDSHAKE_ETHERNET; ours.link_layer++) {
		for (ours.qp_count = 1; ours.qp_count <= PROBE_MAX_QPS; ours.qp_count *= 2) {
			decode_in_steps(bytes, size, &ours, false);
			decode_in_steps(bytes, size, &ours, true);
		}
	}
	return 0;
}
