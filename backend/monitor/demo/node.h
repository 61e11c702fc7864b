/*
 * The state of the simulated node (see demo.h), which the files of this folder share. node.c has
 * the table of jobs and tracks their progress; source.c, hardware.c, work.c and rdma.c turn the
 * state into snapshots; holders.c suspends the processes; service.c plays the online services.
 */
#ifndef MONITOR_DEMO_NODE_H
#define MONITOR_DEMO_NODE_H

#include <pthread.h>

#include "control/gate/requests.h"
#include "hold/protocol/claims.h"
#include "monitor/demo/demo.h"

#define DEMO_GPUS 8
#define DEMO_CHAT_PID 31533
#define DEMO_RERANK_PID 48200
#define DEMO_SERVICES 2
/* This job hangs in a collective, because one of its ranks never joined. It began before the demo.
 */
#define DEMO_STUCK_PID 47000
#define DEMO_ABSENT_RANK 3
#define DEMO_STUCK_FOR_NS (42 * NS_PER_S)

/* This is the fixed description of one simulated job. */
struct demo_job {
	pid_t pid; /* of the first rank */
	int ranks; /* processes; each uses the GPUs after those of the one before */
	const char *name, *command, *user, *label, *cgroup;
	int uid;
	int first_gpu, gpus;		 /* of each rank */
	int compute_queues, sdma_queues; /* on each GPU */
	enum process_state state;	 /* while we do not hold it */
	double packets_per_s;
	int backlog;	  /* packets that wait in its queues */
	int vram_gib;	  /* on each GPU */
	int load_percent; /* of each GPU */
	int demand_percent;
	/* Each running rank adds this multiple of its idle latency to a service on its GPU. */
	double slowdown;
	int qps; /* RDMA queue pairs of each rank */
};

/* This is one rank of a job. */
struct demo_process {
	const struct demo_job *job;
	struct process_id id;
	int first_gpu;
	struct claims claims;  /* the state machine that a real holder would run */
	int64_t changed_ns;    /* when it was last suspended or resumed */
	double packets_before; /* packets completed up to changed_ns */
};

struct demo_service {
	struct demo *demo;
	const struct demo_workload *workload;
	const struct demo_process *process;
	struct loop_timer timer;
	struct requests *requests;
	struct request_owner reporter;
	unsigned short random[3]; /* the state of erand48() */
	int tokens_left;	  /* 0 between requests */
	double alone_ns;	  /* what this request would take without offline work */
	double slowdown;	  /* the factor with which due_ns was computed */
	int64_t due_ns;		  /* when the next step of the request happens */
};

struct demo {
	struct loop *loop;
	const struct settings *settings;
	struct demo_service services[DEMO_SERVICES];
	size_t service_count; /* of those that have started */
	/*
	 * The lock guards the processes. Only the control thread changes them, so it may read them
	 * without the lock; the sampler must take it.
	 */
	pthread_mutex_t lock;
	struct demo_process *processes;
	size_t process_count;
};

/* Returns NULL if no simulated process has that ID. */
struct demo_process *demo_node_find(struct demo *demo, struct process_id id);

/* Returns the state of the process while we do not hold it. */
enum process_state demo_node_state(const struct demo_process *process);
/* Returns whether the process is completing packets: it is busy, and not suspended. */
bool demo_node_is_working(const struct demo_process *process);
double demo_node_packets_done(const struct demo_process *process, int64_t now_ns);
uint32_t demo_node_queue_count(const struct demo_process *process);

/* Suspends or resumes the process, as its claims now demand. Call it with the lock held. */
void demo_node_apply_claims(struct demo_process *process, int64_t now_ns);

/*
 * Call this on the control thread after a suspend or resume. The rest of each request in flight
 * then goes at the new speed.
 */
void demo_service_change_speed(struct demo *demo, int64_t now_ns);

#endif
