/*
 * The checks that rule out an action before anything is touched, and the text of each refusal. They
 * read nothing themselves: preflight_facts.h gathers their facts. In each struct of facts, a member
 * that is zero is no obstacle.
 */
#ifndef CONTROL_ACTIONS_PREFLIGHT_H
#define CONTROL_ACTIONS_PREFLIGHT_H

#include "hold/protocol/types.h"
#include "qos/snapshot.h"

/* Facts about this program. */
struct caller_facts {
	bool is_capture, is_readonly, lacks_root, in_other_namespace;
};

/* Facts about the process that the operator named. */
struct target_facts {
	pid_t pid;
	bool is_self, is_gone, lacks_gpu;
	pid_t gpu_descendant; /* if it lacks a GPU: a descendant that has one, to suggest instead */
};

/* Facts about one process that is to be suspended, and about its GPUs' driver. */
struct hold_facts {
	pid_t pid;
	bool lacks_queues;
	bool lacks_scheduler; /* hardware scheduling is off */
	bool lacks_cwsr; /* compute wave save and restore, which preempts a running kernel, is off
			  */
	const struct gpu *incapable_gpu; /* one of its GPUs that lacks the debug capability */
	pid_t tracer; /* a debugger that is attached to it; a holder does not count */
	char tracer_name[64];
	struct hold_outcome hazard; /* what node/kfd/suspend_guard.h says of it */
};

/* Each returns true if the action may go on, and otherwise sets @error to the first obstacle. */
bool preflight_check_caller(const struct caller_facts *facts, struct error *error);
bool preflight_check_target(const struct target_facts *facts, struct error *error);
bool preflight_check_hold(const struct hold_facts *facts, struct error *error);

/* Returns the cause that a holder would give for that obstacle, or HOLD_OK if it has none. */
enum hold_cause preflight_hold_cause(const struct hold_facts *facts);

#endif
