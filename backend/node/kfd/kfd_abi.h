/* The part of KFD's ioctl interface (1.13 and later) that we use. Old systems lack the header. */
#ifndef NODE_KFD_KFD_ABI_H
#define NODE_KFD_KFD_ABI_H

#include <stdint.h>

#define KFD_GET_VERSION 0x80084B01U
#define KFD_DEBUG_TRAP 0xC0204B26U
/* The job's own calls, which we only recognise. */
#define KFD_DESTROY_QUEUE 0xC0084B03U
#define KFD_RUNTIME_ENABLE 0xC0104B25U

#define KFD_DEBUG_MINOR_VERSION 13
#define KFD_MAX_QUEUES 1024
#define KFD_RUNTIME_USABLE 1

#define KFD_EVENT_QUEUE_NEW (UINT64_C(1) << 30)
#define KFD_EVENT_RUNTIME (UINT64_C(1) << 47)

/* Results, ORed into each id that was to be suspended or resumed. */
#define KFD_QUEUE_ERROR (UINT32_C(1) << 30)
#define KFD_QUEUE_INVALID (UINT32_C(1) << 31)

enum kfd_debug_op {
	KFD_OP_ENABLE = 0,
	KFD_OP_DISABLE = 1,
	KFD_OP_SEND_RUNTIME_EVENT = 2,
	KFD_OP_SUSPEND = 6,
	KFD_OP_RESUME = 7,
	KFD_OP_QUERY_EVENT = 11,
	KFD_OP_QUEUE_SNAPSHOT = 13,
};

struct kfd_version {
	uint32_t major, minor;
};

struct kfd_debug_args {
	uint32_t pid, op;
	union {
		struct {
			uint64_t events, runtime_info;
			uint32_t runtime_info_size, notify_fd;
		} enable;
		struct {
			uint64_t events;
			uint32_t gpu_id, queue_id;
			uint64_t unused;
		} event;
		struct {
			uint64_t clear_events, ids;
			uint32_t count, grace;
		} suspend;
		struct {
			uint64_t ids;
			uint32_t count, unused[3];
		} resume;
		struct {
			uint64_t clear_events, entries;
			uint32_t count, entry_size;
		} snapshot;
	};
};

struct kfd_runtime_info {
	uint64_t r_debug;
	uint32_t state, ttmp_setup;
};

struct kfd_queue_entry {
	uint64_t events, ring_base, write_pointer, read_pointer, save_area;
	uint32_t id, gpu_id, ring_size, type, save_area_size, reserved;
};

_Static_assert(sizeof(struct kfd_debug_args) == 32, "the size is part of the ioctl number");
_Static_assert(sizeof(struct kfd_runtime_info) == 16, "the driver's layout");
_Static_assert(sizeof(struct kfd_queue_entry) == 64, "the driver's layout");

#endif
