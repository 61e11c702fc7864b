/* One user-mode queue of a process. */
#ifndef QOS_QUEUE_H
#define QOS_QUEUE_H

#include <stddef.h>

#include "qos/optional.h"

enum queue_type {
	QUEUE_UNKNOWN,
	QUEUE_COMPUTE,
	QUEUE_SDMA
};
extern const struct enum_names queue_type_names;

/* Decoded from the queue descriptor. It is saved state, and may lag the hardware by hours. */
struct mqd {
	const char *layout; /* "v9" to "v12"; "common" on an unknown chip; NULL if foreign */
	const char *format; /* "aql", "pm4" or "sdma" */
	int64_t age_ms;	    /* since we read it */
	int copies;	    /* one per XCC */
	struct opt_int address;
	struct opt_bool active; /* mapped, which does not mean busy */
	struct opt_int vmid, pipe_priority, queue_priority, doorbell;
	struct opt_int rptr, wptr; /* words for compute, bytes for SDMA */
	struct opt_int packets_read;
	struct opt_int save_area, save_area_bytes;
	struct opt_int sdma_engine, sdma_slot;
	/* The last dispatch that the firmware saved. */
	struct opt_int grid_x, grid_y, grid_z;
	struct opt_int workgroup_x, workgroup_y, workgroup_z;
	struct opt_int kernel_address;
};

struct queue {
	struct opt_int id;
	struct opt_int gpu_id;
	enum queue_type type;
	struct opt_int ring_base, ring_bytes;
	struct opt_bool in_runlist;
	struct opt_int read_index, write_index; /* AQL: packets; PM4: words; SDMA: bytes */
	struct opt_real packets_per_s;		/* AQL only */
	struct opt_int backlog_packets;		/* AQL only */
	struct mqd *mqd;			/* NULL if unknown */
};

#endif
