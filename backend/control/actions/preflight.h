/* What rules out an action before anything is touched. facts.h gathers what these go by. */
#ifndef CONTROL_ACTIONS_PREFLIGHT_H
#define CONTROL_ACTIONS_PREFLIGHT_H

#include "qos/snapshot.h"

/* In each of these, zero is no obstacle. */
struct caller_facts {
	bool is_capture, is_readonly, lacks_root, in_other_namespace;
};

struct target_facts {
	pid_t pid;
	bool is_self, is_gone, lacks_gpu;
	pid_t gpu_descendant; /* of one that has no GPU itself */
};

struct hold_facts {
	pid_t pid;
	bool lacks_queues, lacks_scheduler, lacks_cwsr;
	const struct gpu *incapable_gpu;
	pid_t tracer; /* other than a holder of ours */
	char tracer_name[64];
};

/* Each returns whether the action may go on. */
bool preflight_check_caller(const struct caller_facts *facts, struct error *error);
bool preflight_check_target(const struct target_facts *facts, struct error *error);
bool preflight_check_hold(const struct hold_facts *facts, struct error *error);

#endif
