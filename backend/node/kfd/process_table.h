/*
 * The table of the processes that use KFD (AMD's compute driver), and of their queues. This file
 * lists them from /sys/class/kfd/kfd/proc. The readers of the debugfs files mqds and rls, and of
 * process memory, then add what they learn to the same structs. A table has no lock: the sampler
 * owns one, and the worker that reads mqds has its own.
 */
#ifndef NODE_KFD_PROCESS_TABLE_H
#define NODE_KFD_PROCESS_TABLE_H

#include "node/kfd/mqd_cache.h"
#include "node/kfd/queue_progress.h"

/* `capture` saves each queue folder's inode number in this file, since a copy loses it. */
#define CAPTURED_INODE_FILE "inode"

/* A set of one GPU's SDMA slots, as sdma_slots.c numbers them. */
struct sdma_slot_set {
	uint64_t bits[2];
};

struct kfd_queue {
	/* The id is unknown for a queue that only mqds shows. */
	struct opt_int id;
	uint64_t inode;
	/* This orders queues by age: the inode on a live node, else the saved inode or the id. */
	uint64_t serial;
	/* This is 0 in the process's primary context, and N + 1 in its context_N. */
	uint32_t context;
	uint32_t gpu_id;
	enum queue_type type;
	/* Whether it is an SDMA queue on an engine for copies between GPUs. */
	bool is_xgmi;
	struct opt_int ring_bytes;
	/* The slots that it may have. This is empty until it is known not to have the last. */
	struct sdma_slot_set possible_slots;

	/* This is NULL until mqds has shown the queue. */
	struct mqd_cache *mqd;
	struct queue_ring ring;
	struct opt_bool in_runlist;
	struct queue_progress progress;
};

/* A process's sysfs file vram_GPUID, which vram.c reads. fd is -1 unless it is kept open. */
struct vram_file {
	uint32_t context, gpu_id;
	int fd;
	struct opt_int bytes;
};

struct kfd_process {
	struct process_id id;
	uint64_t inode;
	/* The id of its address space on the GPUs, or 0 if that is unknown. */
	uint32_t pasid;
	/* Whether sysfs lists the process. Otherwise only mqds knows it. */
	bool is_listed;
	/* Whether sysfs lists its queues. */
	bool lists_queues;
	/* Whether mqds has given its queues, in place of sysfs. */
	bool is_dumped;
	/* Whether sysfs has queues of it that we could not read. */
	bool is_unreadable;
	/* Whether the update that is under way has found it. If not, it is removed. */
	bool is_seen;
	/*
	 * Its secondary contexts, numbered as in struct kfd_queue. Since KFD 1.19 a process can
	 * open these, each with queues and memory of its own that no debugger reaches.
	 */
	uint32_t *contexts;
	size_t context_count;
	/* The link count of its folder when the contexts were last listed. */
	uint64_t folder_links;
	/* How many GPUs at the end of the topology acquired_gpus.c has cleared. */
	size_t last_gpus_acquired;
	/* These are sorted by context, and within each the oldest comes first. */
	struct kfd_queue *queues;
	size_t queue_count;

	struct vram_file *vram;
	size_t vram_count;
	/* When all of its VRAM files are next read, and not only those of the GPUs in use. */
	int64_t vram_scan_ns;
	struct opt_int evicted_ms;

	/* The state in the last snapshot, and since when the process has been in it. */
	enum process_state state;
	struct opt_int state_since_ns;
};

/* To start a table, set root_fd, is_live and knows_pids, and zero the rest. */
struct process_table {
	int root_fd;
	/* This is false for a captured tree. */
	bool is_live;
	/* Whether /proc numbers processes as KFD does, which is not so in another pid namespace. */
	bool knows_pids;
	/* Unless this is 0, all other processes are left out. */
	pid_t only_pid;

	/* The processes are sorted by pid. */
	struct kfd_process *processes;
	size_t count;
	/*
	 * This changes whenever a process or a queue comes or goes. Pointers into the table stay
	 * valid for as long as it does not.
	 */
	uint64_t version;
	/* Whether the last update could list the processes in sysfs. */
	bool is_listed;
	/* This says why sysfs could not be listed, or what is missing from the table. */
	char problem[256];
	/* The errno value behind `problem`, or 0 if there is none. */
	int failure;
	/* How many VRAM files are kept open. */
	size_t open_files;
};

/* Brings the table up to date with sysfs. */
void process_table_update(struct process_table *table);
/*
 * Copies what sysfs told @from into an empty table, so that its first update has to read only the
 * queues that are new.
 */
void process_table_seed(struct process_table *table, const struct process_table *from);
void process_table_free(struct process_table *table);

/* Returns the process with that pid, or NULL. */
struct kfd_process *process_table_find(const struct process_table *table, pid_t pid);

/* Makes @pids the set of processes that are in the table although sysfs does not list them. */
void process_table_set_unlisted(struct process_table *table, const pid_t *pids, size_t count);

/* Releases what the queue owns, and zeroes it. */
void kfd_queue_clear(struct kfd_queue *queue);
/* Frees all queues of the process. The caller must advance the table's version. */
void kfd_process_drop_queues(struct kfd_process *process);

/* Sets the queue's ring. If its indices are now elsewhere, their history is forgotten. */
void kfd_queue_set_ring(struct kfd_queue *queue, const struct queue_ring *ring);
/* Returns whether enough is known of the ring to read its indices from process memory. */
bool kfd_queue_has_index_addresses(const struct kfd_queue *queue);

/* The path of one context's folder, below the root. */
struct context_path {
	char text[80];
};

struct context_path kfd_context_path(pid_t pid, uint32_t context);

/* Returns how many queues of that type the process has on that GPU. */
size_t kfd_process_count_queues(const struct kfd_process *process, uint32_t gpu_id,
				enum queue_type type);

#endif
