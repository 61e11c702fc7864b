/*
 * What the operator can ask of a running monitor. The console passes an action to monitor_act(),
 * and the outcome comes back as an event in a later snapshot.
 */
#ifndef QOS_ACTION_H
#define QOS_ACTION_H

#include "qos/process.h"

enum action_kind {
	ACTION_SUSPEND,
	ACTION_RESUME,
	ACTION_RESUME_ALL,
	ACTION_EXTEND, /* start the time limit of our hold on the target afresh */
	ACTION_SET_ROLE,
	ACTION_LEAVE_HOLDS, /* let our holds outlive us, until their deadlines */
	ACTION_LOG_REFUSAL, /* tell syslog that the console refused to act on the target */
	ACTION_GOVERNOR_ON,
	ACTION_GOVERNOR_OFF,
	ACTION_ADD_LATENCY, /* read latencies from one more source */
};

struct action {
	enum action_kind kind;
	struct process_id target;
	bool only;	/* act on that process alone, and not on its whole job */
	bool confirmed; /* the operator agreed to hold a job with no role, or end another's hold */
	enum role role; /* for ACTION_SET_ROLE */
	const char *text; /* for ACTION_ADD_LATENCY: a --latency SOURCE, which is copied */
};

#endif
