/*
 * Raises the events in the life of one GPU process: it starts, ends, changes its queues, is
 * evicted, stalls, or is held by another program. Whatever can flap is reported sparingly.
 * changes.c calls this for each process of each snapshot.
 */
#ifndef NODE_CHANGES_PROCESS_EVENTS_H
#define NODE_CHANGES_PROCESS_EVENTS_H

#include "snapshot/events.h"

/* The least time between two events about a process's queues, or about its evictions. */
#define PROCESS_EVENT_QUIET_NS (10 * NS_PER_S)
/* A stall is reported once it has lasted this long. */
#define PROCESS_EVENT_STALL_NS (10 * NS_PER_S)
/*
 * Being off the runlist is reported once it has lasted this long. A hold that ends between two
 * sources' reads looks like that state for one snapshot.
 */
#define PROCESS_EVENT_OFF_RUNLIST_NS (2 * NS_PER_S)

/* A summary of a process's queues. The fingerprint changes when any of them does. */
struct queue_set {
	size_t compute, sdma;
	uint64_t fingerprint;
};

/* What the events so far have said about one process. It starts zeroed. */
struct reported_state {
	/* The name is kept here, since a process that ends loses it first. */
	char name[64];
	bool has_started, is_held_elsewhere;
	bool names_kernels; /* its events may name its kernels, which are a tenant's data */
	struct queue_set queues;
	struct opt_int evicted_ms;
	/* No event about its queues, or its evictions, is raised before these times. */
	int64_t queues_quiet_ns, evictions_quiet_ns;
	/*
	 * `seen` is its latest state. `trouble` is the stalled or off-runlist state that was last
	 * reported, or PROCESS_UNKNOWN if there is none or it has recovered.
	 */
	enum process_state seen, trouble;
	int64_t seen_since_ns;
};

/* Marks the present state of a process that is not new as reported, without any event. */
void process_events_skip_existing(struct reported_state *reported, const struct process *process);
/* Raises an event for each way in which @process differs from @reported, then updates @reported. */
void process_events_report(struct events *events, struct reported_state *reported,
			   const struct process *process, int64_t now_ns);
/* Reports the evictions of @process, and seeks their cause in @snapshot and under @root_fd. */
void process_events_report_evictions(struct events *events, struct reported_state *reported,
				     const struct process *process, const struct snapshot *snapshot,
				     int root_fd, int64_t now_ns);
/* Raises the event for a process that has gone, if it ever had a queue. */
void process_events_report_end(struct events *events, const struct reported_state *reported,
			       pid_t pid);

#endif
