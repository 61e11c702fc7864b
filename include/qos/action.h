/* What the operator can ask of a running monitor. The outcome comes back as an event. */
#ifndef QOS_ACTION_H
#define QOS_ACTION_H

#include "qos/process.h"

enum action_kind {
	ACTION_SUSPEND,
	ACTION_RESUME,
	ACTION_RESUME_ALL,
	ACTION_EXTEND,
	ACTION_SET_ROLE,
	ACTION_LEAVE_HOLDS, /* our claims outlive us, until their deadlines */
	ACTION_LOG_REFUSAL, /* the console refused to act on the target, and has said so itself */
	ACTION_GOVERNOR_ON,
	ACTION_GOVERNOR_OFF,
	ACTION_ADD_LATENCY, /* only for a console */
};

struct action {
	enum action_kind kind;
	struct process_id target;
	bool only;	  /* just that process, and not its whole job */
	bool confirmed;	  /* a target without a role, or someone else's hold, was agreed to */
	enum role role;	  /* for ACTION_SET_ROLE */
	const char *text; /* for ACTION_ADD_LATENCY: a --latency SOURCE, which is copied */
};

#endif
