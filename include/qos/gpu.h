/*
 * A GPU in a snapshot. It is one GPU node of KFD, AMD's compute driver: a whole card, or one
 * compute partition of a card. An XCC is one of a card's compute dies. The runlist is the list of
 * queues that the driver gives the GPU's scheduler to run.
 */
#ifndef QOS_GPU_H
#define QOS_GPU_H

#include <stddef.h>

#include "qos/optional.h"

enum scheduler {
	SCHEDULER_UNKNOWN,
	SCHEDULER_CPSCH, /* the command processor's firmware, which is given a runlist */
	SCHEDULER_MES,	 /* the newer micro engine scheduler, which has no runlist */
	SCHEDULER_NONE	 /* the driver maps queues itself */
};
extern const struct enum_names scheduler_names;

/* A hardware queue descriptor: a place on one XCC in which a user's compute queue can run. */
struct gpu_slot {
	int xcc; /* counted over the whole card */
	int pipe, queue;
	bool active; /* a queue is mapped, which does not mean busy */
	struct opt_int pid, queue_id;
	/* These count words, and only rptr wraps at the ring's end. A vacant slot has neither. */
	struct opt_int rptr, wptr;
	struct opt_int backlog_packets; /* AQL only */
};

/* One process's part of a runlist. */
struct runlist_entry {
	struct opt_int pid;
	int pasid;
	int compute_queues, sdma_queues; /* the runnable ones */
};

struct gpu {
	int index; /* topology order, GPUs only */
	int node;  /* its folder in the KFD topology */
	int card;  /* counts physical cards; partitions of one card share it */
	struct opt_int gpu_id;
	const char *pci;	  /* of the card: "0000:0a:00.0" */
	struct opt_int partition; /* from 0 within its card; 0 on a whole card */
	const char *name;	  /* "MI308X" */
	const char *gfx;	  /* "gfx942" */
	struct opt_int device_id;
	struct opt_int render_minor;
	struct opt_int cus, xccs;
	struct opt_int capability; /* the topology's bits */
	enum scheduler scheduler;
	struct opt_int compute_queues; /* how many exist on it */
	struct opt_int queue_slots;    /* compute queues that it runs without time slicing */
	struct opt_int processes, process_slots; /* processes with queues, and how many fit */
	struct opt_bool oversubscribed;
	struct opt_bool has_runlist;
	struct opt_int vram_total_bytes, vram_used_bytes;
	/*
	 * The card_*, busy, power and temperature values are the whole card's, even on a partition.
	 */
	struct opt_int card_vram_total_bytes, card_vram_used_bytes;
	struct opt_int busy_percent;
	struct opt_real power_watts, power_cap_watts, temperature_celsius;
	/*
	 * `slots` and `runlist` are filled in only under DETAIL_HQDS, or from a capture. Both are
	 * in the driver's order.
	 */
	struct gpu_slot *slots;
	size_t slot_count;
	struct runlist_entry *runlist;
	size_t runlist_count;
};

#endif
