/*
 * Decodes AQL packets, the 64-byte commands in a ROCm compute queue. The layouts are those of
 * hsa.h and hsa_ext_amd.h. These are pure functions, and accept any bytes.
 */
#ifndef NODE_RING_PACKET_H
#define NODE_RING_PACKET_H

#include "qos/work.h"

#define PACKET_BYTES 64
#define PACKET_MOST_SIGNALS 5

/* How a barrier compares a signal's masked value with its own. */
enum signal_condition {
	SIGNAL_EQUAL,
	SIGNAL_UNEQUAL,
	SIGNAL_LESS,
	SIGNAL_AT_LEAST,
};

struct packet {
	enum packet_type type;
	uint64_t completion_signal; /* changes when the packet finishes; 0 if there is none */
	union {
		struct {
			uint64_t kernel_object;
			int64_t grid[3]; /* in work-items */
		} dispatch;
		struct {
			uint64_t signals[PACKET_MOST_SIGNALS]; /* an entry of 0 is unused */
			int64_t value, mask;
			uint32_t condition; /* enum signal_condition */
			bool needs_only_one;
		} barrier;
	};
};

/* Returns false if the slot is marked invalid: its packet has finished, or is not yet written. */
bool packet_decode(const uint8_t bytes[PACKET_BYTES], struct packet *packet);

/* Returns whether a signal that has this value lets the barrier pass. */
bool packet_barrier_accepts(const struct packet *packet, int64_t signal_value);

#endif
