/*
 * The modes of the helper gputop-qos-kmt, and the messages that it exchanges with gputop-qos. Each
 * message is one struct in one datagram (base/child_message.h). "KMT" is libhsakmt, the ROCm
 * library that wraps the KFD driver.
 */
#ifndef TOOLS_KMT_PROTOCOL_H
#define TOOLS_KMT_PROTOCOL_H

#include <stdbool.h>
#include <stdint.h>

#include "qos/limits.h"

#define KMT_PROGRAM "gputop-qos-kmt"

/* The helper sends one kmt_info in which only `library` is set. It opens nothing. */
#define KMT_MODE_LIBRARY "library"
/* The helper sends one kmt_info that also has the driver's version. */
#define KMT_MODE_VERSION "version"
/*
 * The helper sends the driver's version, and then a second kmt_info that also lists the GPUs. The
 * two are apart because libhsakmt may crash on a GPU that it does not know.
 */
#define KMT_MODE_GPUS "gpus"
/*
 * The helper creates a compute queue on the GPU whose render minor is its argument, and keeps
 * packets waiting in it. It replies to each kmt_request with a kmt_progress, and shuts down cleanly
 * when the socket closes.
 */
#define KMT_MODE_WORKLOAD "workload"
/* The helper does as in KMT_MODE_WORKLOAD, but first tries to create an idle SDMA queue. */
#define KMT_MODE_WORKLOAD_WITH_SDMA "workload-with-sdma"
/*
 * The helper runs a few kernels on the GPU whose render minor is its argument, and sends one
 * kmt_index_samples.
 */
#define KMT_MODE_READ_INDEX "read-index"

/* This says which libhsakmt the helper was built with. */
enum kmt_library {
	KMT_ABSENT,
	KMT_OLD, /* before 6: it sizes save areas wrongly, so it must not create a queue */
	KMT_CURRENT,
};

/* This is one GPU as libhsakmt lists it; `doctor` compares it with sysfs. */
struct kmt_gpu {
	uint32_t render_minor, device_id, cus, waves_per_cu;
	uint32_t gfx_major, gfx_minor, gfx_step;
};

struct kmt_info {
	enum kmt_library library;
	int device_errno; /* from opening /dev/kfd or asking for its version; 0 on success */
	uint32_t kfd_major, kfd_minor;
	bool is_listed; /* libhsakmt was asked, so gpu_count and gpus are valid */
	uint32_t gpu_count;
	struct kmt_gpu gpus[LIMIT_GPUS];
};

struct kmt_request {
	/* Unless this is 0, the helper asks the driver to turn off debugging of that process. */
	int32_t disable_pid;
};

struct kmt_progress {
	uint32_t submitted, completed; /* packets since the helper started */
	int64_t longest_gap_ns;	       /* longest time without a completion since the last reply */
	int disable_errno;	       /* the driver's reply to the last disable_pid */
	bool has_sdma_queue;
};

/* These count the moments at which the read index was at, past or before the running kernel. */
struct kmt_index_samples {
	uint32_t exact, early;
	/* In `late`, the packet that had ended last was marked as INVALID. */
	uint32_t late, late_and_unmarked;
};

#endif
