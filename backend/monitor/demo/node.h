/* The state of the simulated node. */
#ifndef MONITOR_DEMO_NODE_H
#define MONITOR_DEMO_NODE_H

#include <pthread.h>

#include "control/gate/requests.h"
#include "hold/protocol/claims.h"
#include "monitor/demo/demo.h"

#define DEMO_GPUS 8

struct demo_job {
	pid_t pid; /* of the first rank */
	int ranks; /* each on the next GPU */
	const char *name, *command, *user, *label, *cgroup;
	int uid;
	int first_gpu, gpus;		 /* of each rank */
	int compute_queues, sdma_queues; /* on each GPU */
	enum process_state state;	 /* while we do not hold it */
	double packets_per_s;
	int backlog;
	int vram_gib;	  /* on each GPU */
	int load_percent; /* of each GPU */
	double slowdown;  /* what each rank adds to the service's latency, as a multiple of its own
			   */
	int qps;
};

struct demo_process {
	const struct demo_job *job;
	struct process_id id;
	int first_gpu;
	struct claims claims;
	int64_t changed_ns;    /* when it was last suspended or resumed */
	double packets_before; /* done up to then */
};

struct demo_service {
	struct loop_timer timer;
	struct requests *requests;
	struct request_owner reporter;
	unsigned short random[3];
	int tokens_left; /* 0 between requests */
	double alone_ns; /* what this request would take without offline work */
	double slowdown; /* that due_ns assumes */
	int64_t due_ns;
};

struct demo {
	struct loop *loop;
	const struct settings *settings;
	struct demo_service service;
	/* Only the loop's thread changes the processes, under the lock. */
	pthread_mutex_t lock;
	struct demo_process *processes;
	size_t process_count;
};

/* NULL if there is none. */
struct demo_process *demo_node_find(struct demo *demo, struct process_id id);

bool demo_node_is_working(const struct demo_process *process);
double demo_node_packets_done(const struct demo_process *process, int64_t now_ns);
uint32_t demo_node_queue_count(const struct demo_process *process);

/* Takes the queues off the GPU, or puts them back, as the process's claims now demand. */
void demo_node_apply_claims(struct demo_process *process, int64_t now_ns);

/*
 * Call this when a process has been suspended or resumed. The rest of the request in flight then
 * goes at the new speed.
 */
void demo_service_change_speed(struct demo *demo, int64_t now_ns);

#endif
