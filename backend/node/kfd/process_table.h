/* The KFD processes and their queues: listed by sysfs, and annotated by the other readers. */
#ifndef NODE_KFD_PROCESS_TABLE_H
#define NODE_KFD_PROCESS_TABLE_H

#include "node/kfd/mqd_cache.h"
#include "node/kfd/queue_progress.h"

/* A file that `capture` adds to each queue's folder. */
#define CAPTURED_INODE_FILE "inode"

struct kfd_queue {
	struct opt_int id;
	uint64_t inode;
	uint64_t serial; /* rises with creation, and is never reused on a live node */
	uint32_t gpu_id;
	enum queue_type type;
	bool is_xgmi;
	struct opt_int ring_bytes;

	struct mqd_cache *mqd; /* NULL until mqds has shown it */
	struct queue_ring ring;
	struct opt_bool in_runlist;
	struct queue_progress progress;
};

struct vram_file {
	uint32_t gpu_id;
	int fd;
	struct opt_int bytes;
};

struct kfd_process {
	struct process_id id;
	uint64_t inode;
	uint32_t pasid;		  /* 0 if unknown */
	bool is_listed;		  /* by sysfs; otherwise only mqds knows it */
	bool lists_queues;	  /* likewise for its queues */
	bool is_dumped;		  /* mqds has given its queues, in place of sysfs */
	bool is_unreadable;	  /* sysfs has queues of it that we could not read */
	bool is_seen;		  /* in the update that is under way */
	struct kfd_queue *queues; /* oldest first */
	size_t queue_count;

	struct vram_file *vram;
	size_t vram_count;
	int64_t vram_scan_ns;
	struct opt_int evicted_ms;

	enum process_state state;
	struct opt_int state_since_ns;
};

/* Set the first three members, and zero the rest. */
struct process_table {
	int root_fd;
	bool is_live;
	bool knows_pids; /* /proc numbers processes as KFD does */

	struct kfd_process *processes; /* by pid */
	size_t count;
	uint64_t version; /* changes with the set of processes or queues, and so before they move */
	bool is_listed;
	char problem[256]; /* why it is not listed, or what is missing from it */
	size_t open_files;
};

void process_table_update(struct process_table *table);
/* Gives an empty census what sysfs told @from, so that its first update reads only what is new. */
void process_table_seed(struct process_table *table, const struct process_table *from);
void process_table_free(struct process_table *table);

/* NULL if there is none. */
struct kfd_process *process_table_find(const struct process_table *table, pid_t pid);

/* Makes @pids the set of processes that only mqds knows. */
void process_table_set_unlisted(struct process_table *table, const pid_t *pids, size_t count);

/* Releases what the queue owns, and zeroes it. */
void kfd_queue_clear(struct kfd_queue *queue);
void kfd_process_drop_queues(struct kfd_process *process);

/* Forgets what was read at other addresses. */
void kfd_queue_set_ring(struct kfd_queue *queue, const struct queue_ring *ring);
bool kfd_queue_has_index_addresses(const struct kfd_queue *queue);

size_t kfd_process_count_queues(const struct kfd_process *process, uint32_t gpu_id,
				enum queue_type type);

#endif
