/* Parses debugfs `hqds`: the registers of every hardware queue slot, used or not. */
#ifndef NODE_KFD_HQDS_PARSE_H
#define NODE_KFD_HQDS_PARSE_H

#include "node/kfd/hexdump_parse.h"
#include "qos/optional.h"

/* Register i of a HIQ or CP slot is word HQDS_FIRST_MQD_WORD + i of a compute MQD. */
#define HQDS_FIRST_MQD_WORD 128
#define HQDS_CP_WORDS 56
#define HQDS_MOST_WORDS 96

enum hqd_kind {
	HQD_HIQ, /* the scheduler's own queue */
	HQD_CP,
	HQD_SDMA,
};

struct hqd {
	enum hqd_kind kind;
	uint32_t xcc;	      /* counted over the whole card */
	uint32_t pipe, queue; /* for SDMA, the engine and its slot */
	uint32_t words[HQDS_MOST_WORDS];
	size_t word_count;
	/* Not in the dump: its owner, as join_slots() finds it. */
	struct opt_int pid, queue_id;
};

struct hqds_node {
	int node;
	uint32_t gpu_id;
	bool is_stopped;
	struct hqd *slots;
	size_t slot_count;
};

struct hqds {
	struct hexdump dump;
	struct hqds_node *nodes;
	size_t count;

	struct hqds_node *node; /* the ones that the next line belongs to */
	struct hqd *slot;
	uint32_t next_address;
};

void hqds_begin(struct hqds *hqds);
void hqds_free(struct hqds *hqds);

/* Whether a user's compute queue is in the slot. A vacated one keeps its old contents. */
bool hqds_is_active(const struct hqd *slot);

#endif
