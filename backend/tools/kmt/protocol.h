/* What gputop-qos and gputop-qos-kmt say over a SOCK_SEQPACKET socket, the latter's input. */
#ifndef TOOLS_KMT_PROTOCOL_H
#define TOOLS_KMT_PROTOCOL_H

#include <stdbool.h>
#include <stdint.h>

#include "qos/limits.h"

#define KMT_PROGRAM "gputop-qos-kmt"

enum kmt_library {
	KMT_ABSENT,
	KMT_OLD, /* before 6: it sizes save areas wrongly, so it must not create a queue */
	KMT_CURRENT,
};

struct kmt_gpu {
	uint32_t render_minor, device_id, cus;
	uint32_t gfx_major, gfx_minor, gfx_step;
};

/*
 * `library` fills in the first member, and opens nothing. `version` also asks the driver. `survey`
 * then sends it again after asking libhsakmt, which may crash on a GPU that it does not know.
 */
struct kmt_info {
	enum kmt_library library;
	int device_errno;
	uint32_t kfd_major, kfd_minor;
	bool is_listed;
	uint32_t gpu_count;
	struct kmt_gpu gpus[LIMIT_GPUS];
};

/* `feed` answers each request, and shuts down cleanly when the socket is closed. */
struct kmt_request {
	int32_t disable_pid; /* not 0: try to turn off debugging of that process */
};

struct kmt_progress {
	uint32_t submitted, completed; /* packets */
	int64_t longest_gap_ns;	       /* without progress, since the answer before */
	int disable_errno;
	bool has_sdma_queue;
};

#endif
