/* Parses debugfs `mqds`: every process's queue descriptors. */
#ifndef NODE_KFD_MQDS_PARSE_H
#define NODE_KFD_MQDS_PARSE_H

#include <sys/types.h>

#include "node/kfd/hexdump_parse.h"
#include "qos/queue.h"

struct mqds_queue {
	uint32_t gpu_id;
	enum queue_type type;
	uint32_t *words;   /* one copy after another, each of word_count */
	size_t word_count; /* less than a whole descriptor if the dump was cut */
	size_t copies;	   /* one per XCC; an SDMA queue has one */
};

struct mqds_process {
	pid_t pid;
	uint32_t pasid;		   /* newer drivers repeat the pid here */
	struct mqds_queue *queues; /* newest first */
	size_t queue_count;
};

struct mqds {
	struct hexdump dump;
	struct mqds_process *processes; /* in the order of the file, each pid once */
	size_t count;

	struct mqds_process *process; /* the ones that the next line belongs to */
	struct mqds_queue *queue;
	uint32_t *pending; /* the words of that queue so far */
	size_t pending_count, copy_start;
	bool skips_words;
	uint16_t *by_pid; /* an open-addressed table of positions, from 1 */
};

void mqds_begin(struct mqds *mqds);
void mqds_free(struct mqds *mqds);

#endif
