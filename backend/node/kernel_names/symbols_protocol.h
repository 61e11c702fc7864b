/*
 * The messages between gputop-qos and gputop-qos-symbols, which is started afresh for each request
 * and so only ever sees one process. gputop-qos sends a request. The helper then sends reads, each
 * of which is answered, a name for each kernel that it finds, and at last its outcome. The helper
 * parses hostile bytes, so gputop-qos trusts nothing in its messages.
 */
#ifndef NODE_KERNEL_NAMES_SYMBOLS_PROTOCOL_H
#define NODE_KERNEL_NAMES_SYMBOLS_PROTOCOL_H

#include "node/kernel_names/job_reader.h"

#define SYMBOLS_PROGRAM "gputop-qos-symbols"
#define SYMBOLS_TIME_LIMIT_S 30
#define SYMBOLS_MOST_RUNTIMES 8
#define SYMBOLS_MOST_KERNELS 4096
#define SYMBOLS_MOST_CODE_OBJECTS 65536
/* A symbol or a demangled name is cut to fit this. */
#define SYMBOLS_NAME_BYTES 16384
#define SYMBOLS_LABEL_BYTES 60

struct symbols_request {
	uint32_t runtime_count, kernel_count;
	uint64_t runtimes[SYMBOLS_MOST_RUNTIMES]; /* where copies of libhsa-runtime64 are mapped */
	uint64_t kernels[SYMBOLS_MOST_KERNELS];	  /* in rising order */
};

/* A name stays right while these three are unchanged. An unload changes at least one. */
enum symbols_source {
	SYMBOLS_SOURCE_LINK,   /* the load address in the code object's link_map */
	SYMBOLS_SOURCE_SYMBOL, /* the entry in its symbol table */
	SYMBOLS_SOURCE_TEXT,   /* the symbol's name */
	SYMBOLS_SOURCES
};

enum symbols_message_type {
	SYMBOLS_READ,
	SYMBOLS_NAME,
	SYMBOLS_DONE
};

/* It says why kernels may have been left without a name. */
enum symbols_outcome {
	SYMBOLS_COMPLETE,   /* the whole list of code objects was searched */
	SYMBOLS_NO_LIST,    /* no runtime exports the list */
	SYMBOLS_TORN_LIST,  /* it kept changing, or is damaged */
	SYMBOLS_LONG_LIST,  /* it has more than SYMBOLS_MOST_CODE_OBJECTS */
	SYMBOLS_BAD_OBJECT, /* a code object's symbols could not be read */
	SYMBOLS_OUTCOMES
};

/* A message from the helper. It is sent without the part after the last member that it uses. */
struct symbols_message {
	uint32_t type;	  /* enum symbols_message_type */
	uint32_t outcome; /* SYMBOLS_DONE: enum symbols_outcome */
	uint64_t address; /* SYMBOLS_READ: where; SYMBOLS_NAME: the kernel */
	uint64_t size;	  /* SYMBOLS_READ */
	/* The rest is for SYMBOLS_NAME. */
	struct job_checksum sources[SYMBOLS_SOURCES];
	char label[SYMBOLS_LABEL_BYTES]; /* a short form, which similar kernels may share */
	char name[SYMBOLS_NAME_BYTES];
};
#define SYMBOLS_SHORT_MESSAGE_BYTES offsetof(struct symbols_message, sources)

/* The answer to a read. It is sent with as many bytes as were read. */
struct symbols_bytes {
	bool succeeded;
	char bytes[JOB_READ_BYTES];
};

#endif
