/*
 * The held process, which goes through these states: checked, attached (the driver is in debug mode
 * for it), suspended or running, and released. It is traced only during the calls that need it, so
 * target_attach(), target_suspend(), target_resume() and target_poll() must run under tracer_run().
 */
#ifndef HELPERS_HOLD_TARGET_H
#define HELPERS_HOLD_TARGET_H

#include "helpers/hold/holder_files.h"
#include "helpers/hold/job_signals.h"
#include "helpers/hold/kfd_sysfs.h"
#include "helpers/hold/queues.h"

enum ptrace_rule {
	RULE_UNKNOWN,
	RULE_OLDER,
	RULE_NEWER
};

/* After any outcome but HOLD_OK from the functions that follow target_open(), release it. */
struct hold_target {
	int root_fd;
	struct job_process job;
	int memory_fd; /* the job's address space when we came, or -1 if it may not be opened */
	struct job_signals *signals;
	struct held_queues queues;
	enum ptrace_rule rule;
	bool touched;  /* the driver has been asked to attach */
	bool attached; /* target_attach() has succeeded */
	bool suspended;
	bool detaches_to_run; /* debug mode is costly, so it is on only while suspended */
	bool was_taken_over;  /* target_release() found that another debugger owns the session */
	uint8_t grace;

	DIR *queue_folder;
	struct queue_listing listing; /* as of the last poll */
	uint64_t subfolders;	      /* of the process's folder in sysfs, when last counted */
	int64_t next_poll_ns;	      /* when target_poll() is due */
	int64_t next_check_ns;	      /* when to read the job's status in /proc again */
	int64_t next_query_ns;	 /* older rule: when to ask whether the runtime has shut down */
	int64_t next_scan_ns;	 /* when to look again for threads that wait in the driver */
	int64_t eager_until_ns;	 /* until then, look for them at every poll */
	uint32_t last_unblocked; /* the id of the queue last resumed for a destroy, plus 1 */
};

/* Checks that @process can be held, without tracing it or touching the GPU. */
struct hold_outcome target_open(struct hold_target *target, int root_fd, struct process_id process,
				struct job_signals *signals);
struct hold_outcome target_attach(struct hold_target *target);
struct hold_outcome target_suspend(struct hold_target *target, uint8_t grace, int64_t now_ns);
struct hold_outcome target_resume(struct hold_target *target);

/*
 * Checks for what no event announces. It notices the job's signals, its end and another tracer. It
 * suspends new queues, and resumes those that the job is destroying.
 */
struct hold_outcome target_poll(struct hold_target *target, int64_t now_ns);

/*
 * Resumes the queues and ends the debug mode. Returns HOLD_TAKEN_OVER if another debugger prevents
 * that. The caller must then exit, which also resumes the queues if a call here failed.
 */
struct hold_outcome target_release(struct hold_target *target);

#endif
