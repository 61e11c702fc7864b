#include "node/ring/packet.h"

#include <string.h>

/* The header's low byte. */
enum aql_type {
	AQL_VENDOR,
	AQL_INVALID,
	AQL_DISPATCH,
	AQL_BARRIER_AND,
	AQL_BARRIER_OR = 5,
};

/* The third byte of a vendor packet. */
enum vendor_format {
	VENDOR_BARRIER_VALUE = 2,
	VENDOR_EXTENDED_DISPATCH = 3,
};

struct dispatch_layout {
	uint8_t type, flags, vendor_format, setup;
	uint16_t workgroup[3], reserved;
	union {
		uint32_t grid[3];
		/* An extended dispatch counts clusters of workgroups. */
		struct {
			uint32_t count_x;
			uint16_t count_y, count_z;
			uint8_t size[3];
		} clusters;
	};
	uint32_t segment_sizes[2];
	uint64_t kernel_object, arguments, awaited_signal, completion_signal;
};

struct barrier_value_layout {
	uint64_t header, signal;
	int64_t value, mask;
	uint32_t condition;
};

union packet_layout {
	struct dispatch_layout dispatch;
	struct barrier_value_layout barrier_value;
	struct {
		uint64_t header, signals[PACKET_MOST_SIGNALS];
	} barrier;
};

_Static_assert(sizeof(union packet_layout) == PACKET_BYTES, "the layouts must fill one slot");

static void decode_dispatch(const struct dispatch_layout *from, struct packet *packet)
{
	const int64_t clusters[3] = { from->clusters.count_x, from->clusters.count_y,
				      from->clusters.count_z };

	packet->type = PACKET_DISPATCH;
	packet->dispatch.kernel_object = from->kernel_object;
	for (int i = 0; i < 3; i++)
		packet->dispatch.grid[i] =
			from->type == AQL_DISPATCH
				? from->grid[i]
				: clusters[i] * from->clusters.size[i] * from->workgroup[i];
}

bool packet_decode(const uint8_t bytes[PACKET_BYTES], struct packet *packet)
{
	union packet_layout from;

	memcpy(&from, bytes, sizeof(from));
	memset(packet, 0, sizeof(*packet));
	int type = from.dispatch.type;
	int format = type == AQL_VENDOR ? from.dispatch.vendor_format : 0;

	packet->completion_signal = from.dispatch.completion_signal;
	if (type == AQL_DISPATCH || format == VENDOR_EXTENDED_DISPATCH) {
		decode_dispatch(&from.dispatch, packet);
	} else if (type == AQL_BARRIER_AND || type == AQL_BARRIER_OR) {
		packet->type = PACKET_BARRIER;
		memcpy(packet->barrier.signals, from.barrier.signals, sizeof(from.barrier.signals));
		packet->barrier.mask = -1;
		packet->barrier.needs_only_one = type == AQL_BARRIER_OR;
	} else if (format == VENDOR_BARRIER_VALUE) {
		packet->type = PACKET_BARRIER;
		packet->barrier.signals[0] = from.barrier_value.signal;
		packet->barrier.value = from.barrier_value.value;
		packet->barrier.mask = from.barrier_value.mask;
		packet->barrier.condition = from.barrier_value.condition;
	}
	return type != AQL_INVALID;
}

bool packet_barrier_accepts(const struct packet *packet, int64_t signal_value)
{
	int64_t masked = signal_value & packet->barrier.mask;

	switch (packet->barrier.condition) {
	case SIGNAL_EQUAL:
		return masked == packet->barrier.value;
	case SIGNAL_UNEQUAL:
		return masked != packet->barrier.value;
	case SIGNAL_LESS:
		return masked < packet->barrier.value;
	case SIGNAL_AT_LEAST:
		return masked >= packet->barrier.value;
	default:
		return false;
	}
}
