/* The KFD processes and their queues: listed by sysfs, and annotated by the other readers. */
#ifndef NODE_KFD_PROCESS_TABLE_H
#define NODE_KFD_PROCESS_TABLE_H

#include "node/kfd/mqd_cache.h"
#include "node/kfd/queue_progress.h"

/* A file that `capture` adds to each queue's folder. */
#define CENSUS_SAVED_INODE "inode"

struct kfd_queue {
	struct opt_int id;
	uint64_t inode;
	uint64_t serial; /* rises with creation, and is never reused on a live node */
	uint32_t gpu_id;
	enum queue_type type;
	bool is_xgmi;
	struct opt_int ring_bytes;

	struct kept_mqd *mqd; /* NULL until mqds has shown it */
	struct ring ring;
	struct opt_bool in_runlist;
	struct motion motion;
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
struct census {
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

void census_update(struct census *census);
/* Gives an empty census what sysfs told @from, so that its first update reads only what is new. */
void census_seed(struct census *census, const struct census *from);
void census_free(struct census *census);

/* NULL if there is none. */
struct kfd_process *census_find(const struct census *census, pid_t pid);

/* Makes @pids the set of processes that only mqds knows. */
void census_adopt(struct census *census, const pid_t *pids, size_t count);

/* Releases what the queue owns, and zeroes it. */
void census_clear_queue(struct kfd_queue *queue);
void census_drop_queues(struct kfd_process *process);

/* Forgets what was read at other addresses. */
void census_set_ring(struct kfd_queue *queue, const struct ring *ring);
bool census_locates_indices(const struct kfd_queue *queue);

size_t census_count_queues(const struct kfd_process *process, uint32_t gpu_id,
			   enum queue_type type);

#endif
