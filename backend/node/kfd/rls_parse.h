/*
 * Parses KFD's debugfs file `rls`, which has each GPU's runlist: the packets that tell the GPU's
 * scheduler which processes and queues to run. A suspended or evicted queue is not in it.
 */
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

/* One process's part of a runlist. */
struct rls_process {
	/* The id of its address space, which is all that the runlist names it by. */
	uint32_t pasid;
	/* This counts all of its queues on this GPU, runnable or not. */
	uint32_t total_queues;
	/* The dump has no pids, so this is 0 until pasid_owners_find() sets it. */
	pid_t pid;
	/* These are the runnable queues, newest first. */
	struct rls_queue *queues;
	size_t queue_count;
};

/* One GPU's runlist. */
struct rls_node {
	int node;
	uint32_t gpu_id;
	/*
	 * Whether all of it was parsed. Only then is a queue that it lacks known not to be
	 * runnable.
	 */
	bool is_whole;
	/* Whether there is a runlist at all, and whether the scheduler has to time-slice it. */
	bool is_active, is_oversubscribed;
	struct rls_process *processes;
	size_t process_count;
};

struct rls {
	struct hexdump dump;
	struct rls_node *nodes;
	size_t count;

	/* The parser's position: the GPU that the next line belongs to. */
	struct rls_node *node;
	/* The first words of the packet that is being read. */
	uint32_t packet[RLS_PACKET_WORDS];
	size_t packet_words, node_words;
};

/* Starts an empty parse. Feed the text to rls->dump, as hexdump_parse.h says. */
void rls_begin(struct rls *rls);
void rls_free(struct rls *rls);

/* Returns that GPU's runlist, or NULL if the dump does not name the GPU. */
const struct rls_node *rls_find(const struct rls *rls, uint32_t gpu_id);

#endif
