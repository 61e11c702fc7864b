/*
 * The held process, which goes through these states: seized (traced), attached (the driver is in
 * debug mode for it), suspended or running, and released.
 */
#ifndef HELPERS_HOLD_TARGET_H
#define HELPERS_HOLD_TARGET_H

#include "helpers/hold/queues.h"
#include "qos/process_id.h"

/* Zero it, and set root_fd and process. After any outcome but HOLD_OK, call target_release(). */
struct hold_target {
	int root_fd;
	struct process_id process;
	struct held_queues queues;
	bool touched; /* the driver has been asked to attach */
	bool attached, suspended;
	uint8_t grace;
	int64_t next_poll_ns;	/* when target_poll() is due, once attached */
	int64_t next_scan_ns;	/* when to look again for threads that are blocked in a destroy */
	int64_t eager_until_ns; /* until then, look for them at every poll */
};

struct hold_outcome target_seize(struct hold_target *target);
struct hold_outcome target_attach(struct hold_target *target);
struct hold_outcome target_suspend(struct hold_target *target, uint8_t grace, int64_t now_ns);
struct hold_outcome target_resume(struct hold_target *target);
/*
 * Checks for what the driver sends no event about. It suspends new queues, resumes those that the
 * job is destroying, and notices that the job or its runtime has ended.
 */
struct hold_outcome target_poll(struct hold_target *target, int64_t now_ns);
/* Resumes the queues and detaches. The caller must then exit, which also resumes the queues if this
 * could not. */
void target_release(struct hold_target *target);

#endif
