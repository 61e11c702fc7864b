/*
 * A queue in a snapshot: one ring buffer through which a process submits packets of work to a GPU.
 * The driver keeps a queue's settings and saved registers in its memory queue descriptor (MQD),
 * with one copy for each XCC (compute die). SDMA queues copy memory. AQL and PM4 are the two packet
 * formats of compute queues.
 */
#ifndef QOS_QUEUE_H
#define QOS_QUEUE_H

#include <stddef.h>

#include "qos/optional.h"
#include "qos/work.h"

enum queue_type {
	QUEUE_UNKNOWN,
	QUEUE_COMPUTE,
	QUEUE_SDMA
};
extern const struct enum_names queue_type_names;

/* One XCC's copy of a descriptor, as hexadecimal words with a space between them. */
struct mqd_dump {
	const char *words;
	const char *words_before; /* until they last changed; NULL if we saw no change */
};

/* Decoded from the queue descriptor. It is saved state, and may lag the hardware by hours. */
struct mqd {
	const char *layout;	   /* "v9" to "v12"; "common" on an unknown chip; NULL if foreign */
	const char *format;	   /* "aql", "pm4" or "sdma" */
	int64_t age_ms;		   /* since we read it */
	int copies;		   /* one per XCC */
	struct opt_int changed_ms; /* since a read last differed from the one before */
	struct opt_int address;
	struct opt_bool active; /* mapped, which does not mean busy */
	struct opt_int vmid, pipe_priority, queue_priority, doorbell;
	struct opt_int rptr, wptr; /* words for compute, bytes for SDMA */
	struct opt_int packets_read;
	struct opt_int read_address, write_address; /* of its indices, in the process */
	struct opt_bool cu_masked;
	struct opt_int cus; /* that the mask allows, on all XCCs; unknown unless it is masked */
	struct opt_int save_area, save_area_bytes, saved_wave_bytes;
	struct opt_int error; /* the hardware's bits */
	struct opt_int sdma_engine, sdma_slot;
	/*
	 * grid_*, workgroup_* and kernel_address are of the last dispatch that the firmware saved.
	 */
	struct opt_int grid_x, grid_y, grid_z;
	struct opt_int workgroup_x, workgroup_y, workgroup_z;
	struct opt_int kernel_address;
	struct mqd_dump *dumps; /* only under DETAIL_WORDS, and of a capture */
	size_t dump_count;
};

struct queue {
	struct opt_int id;
	struct opt_int context; /* the number of its secondary KFD context, if it is in one */
	struct opt_int gpu_id;
	enum queue_type type;
	struct opt_int ring_base, ring_bytes;
	struct opt_bool in_runlist;
	struct opt_int read_index, write_index; /* AQL: packets; PM4: words; SDMA: bytes */
	struct opt_real packets_per_s;		/* AQL only */
	struct opt_int backlog_packets;		/* AQL only */
	struct opt_real fill_percent;		/* of the ring */
	struct mqd *mqd;			/* NULL if unknown */
	/* These say where and how to read its indices on a live node. JSON does not have them. */
	struct opt_int read_address, write_address;
	bool is_pm4;
	/*
	 * These two are read only while the process is watched: see DETAIL_KERNELS. If
	 * waiting_packets is known, a NULL head means that the queue has no work.
	 */
	struct opt_int waiting_packets; /* that have not finished, the head included */
	struct queue_head *head;
};

/* One XCC's copy of a descriptor, parsed from a struct mqd_dump and decoded for the MQD view. */
struct mqd_copy {
	uint32_t *words; /* release with free() */
	size_t word_count;
	struct mqd mqd; /* of this XCC alone */
};

/* Parses @words, the text of one of the queue's dumps. NULL gives an empty copy. */
struct mqd_copy mqd_copy_parse(const struct queue *queue, const char *words);
/*
 * Returns the name of the field that starts in that word, such as "rptr", or NULL if we know of
 * none.
 */
const char *mqd_copy_word_name(const struct queue *queue, const struct mqd_copy *copy, size_t word);
#define MQD_CU_MASK_NAME "cu_mask"

#endif
