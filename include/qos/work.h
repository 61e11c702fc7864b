/*
 * What a process is running on the GPUs, as far as the packets in its queues show. The packet at
 * the head of a queue is the oldest that has not finished. It may be running, or waiting for
 * compute units, or suspended: the packets do not say which.
 */
#ifndef QOS_WORK_H
#define QOS_WORK_H

#include "qos/optional.h"

enum packet_type {
	PACKET_OTHER,
	PACKET_DISPATCH, /* runs a kernel */
	PACKET_BARRIER,	 /* waits for signals */
};
extern const struct enum_names packet_type_names;

struct queue_head {
	enum packet_type type;
	/* For how long we have seen it at the head. It may have been there before we looked. */
	int64_t age_ms;
	/* These two are of a dispatch. A kernel without a name shows its address, as "0x7f3a...".
	 */
	const char *kernel;  /* a tenant's data, so it is exported only on request */
	struct opt_xyz grid; /* in work-items */
	/* These two are of a barrier. */
	const char *waits_for;		/* "queue 2", or "signal 0x7f3a0040 (now 1)" */
	struct opt_int waits_for_queue; /* the id of the first queue that waits_for names */
};

/* One kernel's part of the time for which a process had dispatches at the heads of its queues. */
struct kernel_time {
	const char *name; /* as in struct queue_head */
	double percent;
};

/* One process's load on one GPU, over the last 10 s or the last refresh, whichever is longer. */
struct gpu_load {
	int64_t gpu_id;
	/* The time in which it had a dispatch at the head of a queue that was allowed to run. */
	struct opt_real demand_percent;
	/* The part of that time in which another process had one too, also out of all the time. */
	struct opt_real overlap_percent;
	/* An estimate of its part of the GPU's time. It is unknown if the overlap is large. */
	struct opt_real share_percent;
};

#endif
