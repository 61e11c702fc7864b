/* The held process through its states: seized, attached, suspended or idle, and released. */
#ifndef HELPERS_HOLD_TARGET_H
#define HELPERS_HOLD_TARGET_H

#include "helpers/hold/queues.h"
#include "qos/process_id.h"

/* Set the first two members and zero the rest. After any outcome but HOLD_OK, release. */
struct hold_target {
	int root_fd;
	struct process_id process;
	struct held_queues queues;
	bool touched; /* the driver has been asked to attach */
	bool attached, suspended;
	uint8_t grace;
	int64_t next_pass_ns; /* when target_pass() is due, once attached */
	int64_t next_scan_ns, eager_until_ns;
};

struct hold_outcome target_seize(struct hold_target *target);
struct hold_outcome target_attach(struct hold_target *target);
struct hold_outcome target_suspend(struct hold_target *target, uint8_t grace, int64_t now_ns);
struct hold_outcome target_resume(struct hold_target *target);
/* Suspends new queues, lets go of those that the job is destroying, and notices its end. */
struct hold_outcome target_pass(struct hold_target *target, int64_t now_ns);
/* The caller must then exit, which also resumes the queues if this could not. */
void target_release(struct hold_target *target);

#endif
