/*
 * A GPU process in a snapshot: one that has opened KFD, AMD's compute driver. Its role says whether
 * it is the online service, which is protected, or an offline job, which may be suspended.
 */
#ifndef QOS_PROCESS_H
#define QOS_PROCESS_H

#include "qos/process_id.h"
#include "qos/queue.h"
#include "qos/text.h"

enum role {
	ROLE_NONE,
	ROLE_ONLINE,
	ROLE_OFFLINE
};
extern const struct enum_names role_names;

enum process_state {
	PROCESS_UNKNOWN,
	PROCESS_BUSY,
	PROCESS_IDLE,
	PROCESS_STALLED,     /* it has packets waiting, but makes no progress */
	PROCESS_HELD,	     /* one of our holders keeps it suspended */
	PROCESS_OFF_RUNLIST, /* something else has taken its queues off the GPU */
};
extern const struct enum_names process_state_names;

/* A summary of the claims on a process. A claim is one program's request to keep it suspended. */
struct hold {
	const char *by;	  /* who claimed; several are joined by commas */
	const char *kind; /* of the claim that lasts longest: "console", "script" or "governor" */
	bool ours;	  /* this program placed one of the claims */
	int claims;	  /* how many there are */
	struct opt_int holder_pid;
	struct opt_int queues;
	struct opt_int held_ms;
	struct opt_int left_ms; /* unknown if there is no deadline */
};

struct ancestor {
	struct process_id id;
	const char *name, *command, *user;
	struct opt_int uid;
};

struct process {
	struct process_id id;
	const char *name;
	const char *command; /* can hold secrets, so it is exported only on request */
	const char *user;
	struct opt_int uid;
	const char *cgroup;
	struct ancestor *ancestors; /* the parent first, as they were when it was first seen */
	size_t ancestor_count;
	const char *job; /* a label: "slurm:8812" */
	/*
	 * All processes of one job share this: the pid of what started them, or else of the oldest.
	 * It is unknown for a process on its own.
	 */
	struct opt_int launcher_pid;
	struct opt_int rank, world_size; /* its rank, and the number of ranks on all nodes */
	enum role role;
	const char *service; /* the name of its service; NULL unless it is online */
	enum process_state state;
	struct opt_int state_ms; /* how long it has been seen in that state */
	struct hold *hold;	 /* NULL unless it is held */
	struct opt_int vram_bytes;
	struct opt_int evicted_ms; /* lost to memory evictions that have ended */
	/* packets_per_s and backlog_packets count its compute queues only. */
	struct opt_real packets_per_s;
	struct opt_int backlog_packets;
	/* These two are those of the entry in `loads` with the highest demand. */
	struct opt_real demand_percent, share_percent;
	struct gpu_load *loads; /* one for each GPU on which it has compute queues */
	size_t load_count;
	struct kernel_time *kernels; /* the largest first; only while it is watched */
	size_t kernel_count;
	struct queue *queues;
	size_t queue_count;
};

/* Returns whether an operator or a script holds @process, and not only the governor. */
static inline bool process_is_held_by_hand(const struct process *process)
{
	return process->hold && !text_equal(process->hold->kind, "governor");
}

/*
 * Returns whether two processes belong to one job: they are the same process, or ranks of one
 * launcher. A hold covers a whole job, so all code that groups processes must use this rule.
 */
static inline bool process_in_same_job(const struct process *one, const struct process *other)
{
	return one->id.pid == other->id.pid ||
	       (one->launcher_pid.known && other->launcher_pid.known &&
		one->launcher_pid.value == other->launcher_pid.value);
}

#endif
