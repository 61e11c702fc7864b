/*
 * Parses KFD's debugfs file `mqds`, which has the MQD (memory queue descriptor) of every queue,
 * grouped by process. This only collects each MQD's words; mqd_decode.h interprets them.
 */
#ifndef NODE_KFD_MQDS_PARSE_H
#define NODE_KFD_MQDS_PARSE_H

#include <sys/types.h>

#include "node/kfd/hexdump_parse.h"
#include "qos/queue.h"

struct mqds_queue {
	uint32_t gpu_id;
	enum queue_type type;
	/* The copies lie one after another, each of word_count words. */
	uint32_t *words;
	/* This is less than a whole descriptor if the dump was cut. */
	size_t word_count;
	/* A compute queue has a copy for each XCC (compute die); an SDMA queue has one. */
	size_t copies;
};

struct mqds_process {
	pid_t pid;
	/* Newer drivers repeat the pid here. */
	uint32_t pasid;
	/* The newest queue comes first. */
	struct mqds_queue *queues;
	size_t queue_count;
};

struct mqds {
	struct hexdump dump;
	/* Each pid appears once, in the order of the file. */
	struct mqds_process *processes;
	size_t count;

	/* The parser's position: the process and the queue that the next line belongs to. */
	struct mqds_process *process;
	struct mqds_queue *queue;
	/* The words of that queue so far. Its current copy begins at copy_start. */
	uint32_t *pending;
	size_t pending_count, copy_start;
	/* Whether the next words belong to something that we leave out. */
	bool skips_words;
	/* An open-addressed hash table of positions in `processes`, counted from 1. */
	uint16_t *by_pid;
};

/* Starts an empty parse. Feed the text to mqds->dump, as hexdump_parse.h says. */
void mqds_begin(struct mqds *mqds);
void mqds_free(struct mqds *mqds);

#endif
