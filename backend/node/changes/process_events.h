/* What is worth an event in the life of one process. Whatever can flap is told sparingly. */
#ifndef NODE_CHANGES_PROCESS_EVENTS_H
#define NODE_CHANGES_PROCESS_EVENTS_H

#include "snapshot/events.h"

#define PROCESS_EVENT_QUIET_NS                                                                     \
	(10 * NS_PER_S) /* between two events about its queues, or its evictions */
#define PROCESS_EVENT_STALL_NS (10 * NS_PER_S)
/* A hold that ends between two sources' reads looks like this state, for one snapshot. */
#define PROCESS_EVENT_OFF_RUNLIST_NS (2 * NS_PER_S)

struct queue_set {
	size_t compute, sdma;
	uint64_t fingerprint;
};

/* What the operator knows of it. Zeroed for a new process. */
struct reported_state {
	char name[64]; /* kept, since a process that ends loses it first */
	bool has_started, is_held_elsewhere;
	struct queue_set queues;
	struct opt_int evicted_ms;
	int64_t queues_quiet_ns, evictions_quiet_ns; /* until then */
	enum process_state seen, trouble;	     /* the last is PROCESS_UNKNOWN for none */
	int64_t seen_since_ns;
};

void process_events_skip_existing(struct reported_state *reported, const struct process *process);
void process_events_report(struct events *events, struct reported_state *reported,
			   const struct process *process, int64_t now_ns);
void process_events_report_end(struct events *events, const struct reported_state *reported,
			       pid_t pid);

#endif
