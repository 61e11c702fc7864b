/*
 * Decodes the words of an MQD (memory queue descriptor): the driver's saved state of one queue,
 * such as where its ring buffer and its indices are. These are pure functions.
 */
#ifndef NODE_KFD_MQD_DECODE_H
#define NODE_KFD_MQD_DECODE_H

#include "qos/queue.h"

#define MQD_COMPUTE_HEADER 0xc0310800
#define MQD_COMPUTE_WORDS 512
#define MQD_SDMA_WORDS 128
#define MQD_SDMA_V10_WORDS 130

/* Which word holds which field depends on the GPU's generation, gfx9 to gfx12. */
enum mqd_layout {
	MQD_V9,
	MQD_V10,
	MQD_V11,
	MQD_V12,
	/* The chip is not known, so only the fields on which all four layouts agree are read. */
	MQD_COMMON,
	/* The chip is known, but its layout is not, so nothing is read. */
	MQD_FOREIGN,
};

/* What a ring holds. Its indices count AQL packets, PM4 words or SDMA bytes. */
enum ring_format {
	RING_UNKNOWN,
	RING_AQL,
	RING_PM4,
	RING_SDMA,
};

/* A queue's ring buffer of commands. None of this changes in the life of the queue. */
struct queue_ring {
	enum ring_format format;
	struct opt_int base, bytes, doorbell;
	/* Where the read index and the write index are, in the process's memory. */
	struct opt_int read_address, write_address;
};

/* One queue's MQD: the raw words, and the fields that mqd_decode() finds in them. */
struct decoded_mqd {
	/* There is a copy for each XCC, one after another, each of word_count words. */
	uint32_t *words;
	/* The words as they were before they last changed, or NULL. */
	uint32_t *words_before;
	size_t word_count, copies;
	/* When the words were read, and when they were last seen to change. */
	int64_t read_ns;
	struct opt_int changed_ns;
	struct mqd mqd;
	struct queue_ring ring;
};

/* Returns the layout of a GPU's MQDs, which is MQD_COMMON if its version is unknown. */
enum mqd_layout mqd_layout_of(struct opt_int gfx_target_version);

/* Sets descriptor->mqd and ->ring from the first copy. Fields past its end stay unknown. */
void mqd_decode(struct decoded_mqd *descriptor, enum queue_type type, enum mqd_layout layout);

/* Returns the layout that mqd.layout calls @name, or MQD_FOREIGN. */
enum mqd_layout mqd_layout_named(const char *name);
/* Returns the name of the field that starts at @word, or NULL if we know of none. */
const char *mqd_word_name(const struct decoded_mqd *descriptor, enum queue_type type,
			  enum mqd_layout layout, size_t word);

/*
 * Returns what the address of the write index implies about a ring, given how AMD's runtime lays
 * out its queues. It serves for a queue whose MQD has not been read.
 */
struct queue_ring mqd_guess_ring(enum queue_type type, uint64_t write_address);

#endif
