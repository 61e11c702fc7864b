/* Decodes a queue descriptor. */
#ifndef NODE_KFD_MQD_DECODE_H
#define NODE_KFD_MQD_DECODE_H

#include "qos/queue.h"

#define MQD_COMPUTE_HEADER 0xc0310800
#define MQD_COMPUTE_WORDS 512
#define MQD_SDMA_WORDS 128
#define MQD_SDMA_V10_WORDS 130

enum mqd_layout {
	MQD_V9,
	MQD_V10,
	MQD_V11,
	MQD_V12,
	MQD_COMMON, /* the chip is not known: only what those four agree on */
	MQD_FOREIGN,
};

enum ring_format {
	RING_UNKNOWN,
	RING_AQL,
	RING_PM4,
	RING_SDMA,
};

/* What stays the same for the life of a queue. */
struct queue_ring {
	enum ring_format format;
	struct opt_int base, bytes, doorbell;
	struct opt_int read_address, write_address; /* of its indices, in the process */
};

struct decoded_mqd {
	uint32_t *words;	/* one copy after another, each of word_count */
	uint32_t *words_before; /* likewise, until they last changed; or NULL */
	size_t word_count, copies;
	int64_t read_ns;
	struct opt_int changed_ns;
	struct mqd mqd;
	struct queue_ring ring;
};

enum mqd_layout mqd_layout_of(struct opt_int gfx_target_version);

/* Fills the mqd and ring from the first copy. What lies past its end stays unknown. */
void mqd_decode(struct decoded_mqd *descriptor, enum queue_type type, enum mqd_layout layout);

/* MQD_FOREIGN for a name that no struct mqd has. */
enum mqd_layout mqd_layout_named(const char *name);
/* NULL if we know of no field that starts there. */
const char *mqd_word_name(const struct decoded_mqd *descriptor, enum queue_type type,
			  enum mqd_layout layout, size_t word);

/* All that can be told from the address of the write index, by how AMD's runtime lays it out. */
struct queue_ring mqd_guess_ring(enum queue_type type, uint64_t write_address);

#endif
