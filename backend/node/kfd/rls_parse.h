/* Parses debugfs `rls`: the packets that tell each GPU's scheduler what to run. */
#ifndef NODE_KFD_RLS_PARSE_H
#define NODE_KFD_RLS_PARSE_H

#include <sys/types.h>

#include "node/kfd/hexdump_parse.h"
#include "qos/queue.h"

#define RLS_PACKET_WORDS 32

struct rls_queue {
	enum queue_type type;
	uint32_t sdma_engine, doorbell;
	uint64_t mqd_address, write_address;
};

struct rls_process {
	uint32_t pasid;
	uint32_t total_queues;	  /* on this GPU, runnable or not */
	uint32_t debug_control;	  /* 0 on chips whose packet has none */
	pid_t pid;		  /* not in the dump: 0 until the owner is found */
	struct rls_queue *queues; /* the runnable ones, newest first */
	size_t queue_count;
};

struct rls_node {
	int node;
	uint32_t gpu_id;
	bool is_whole; /* so a queue that it lacks is not runnable */
	bool is_active, is_oversubscribed;
	struct rls_process *processes;
	size_t process_count;
};

struct rls {
	struct hexdump dump;
	struct rls_node *nodes;
	size_t count;

	struct rls_node *node;		   /* the one that the next line belongs to */
	uint32_t packet[RLS_PACKET_WORDS]; /* the start of the one being read */
	size_t packet_words, node_words;
};

void rls_begin(struct rls *rls);
void rls_free(struct rls *rls);

/* NULL if there is none. */
const struct rls_node *rls_find(const struct rls *rls, uint32_t gpu_id);

#endif
