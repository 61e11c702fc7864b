/*
 * Parses KFD's debugfs file `hqds`. An HQD (hardware queue descriptor) is the set of registers of
 * one slot in which the GPU can run a queue. The file has every slot, used or not.
 */
#ifndef NODE_KFD_HQDS_PARSE_H
#define NODE_KFD_HQDS_PARSE_H

#include "node/kfd/hexdump_parse.h"
#include "qos/optional.h"

/* Register i of a HIQ or CP slot is word HQDS_FIRST_MQD_WORD + i of a compute MQD. */
#define HQDS_FIRST_MQD_WORD 128
#define HQDS_CP_WORDS 56
#define HQDS_MOST_WORDS 96

enum hqd_kind {
	/* This slot runs the scheduler's own queue. */
	HQD_HIQ,
	/* A slot of the command processor runs a compute queue. */
	HQD_CP,
	/* A slot of a copy engine runs an SDMA queue. */
	HQD_SDMA,
};

struct hqd {
	enum hqd_kind kind;
	/* The compute die, counted over the whole card. */
	uint32_t xcc;
	/* For SDMA, these are the engine and its slot. */
	uint32_t pipe, queue;
	uint32_t words[HQDS_MOST_WORDS];
	size_t word_count;
	/* The queue in the slot. The dump does not name it; join_slots() finds it. */
	struct opt_int pid, queue_id;
};

struct hqds_node {
	int node;
	uint32_t gpu_id;
	struct hqd *slots;
	size_t slot_count;
};

struct hqds {
	struct hexdump dump;
	struct hqds_node *nodes;
	size_t count;

	/* The parser's position: the GPU and the slot that the next line belongs to. */
	struct hqds_node *node;
	struct hqd *slot;
	uint32_t next_address;
};

/* Starts an empty parse. Feed the text to hqds->dump, as hexdump_parse.h says. */
void hqds_begin(struct hqds *hqds);
void hqds_free(struct hqds *hqds);

/*
 * Returns whether a user's compute queue is in the slot. A vacated slot keeps its old contents, so
 * only its "active" bit tells.
 */
bool hqds_is_active(const struct hqd *slot);

#endif
