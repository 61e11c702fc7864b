/*
 * The held process, as /proc shows it. The holder keeps its /proc folder open, which goes on naming
 * that one process even if its pid is later given to another. So the holder can tell cheaply,
 * before and after each use of the pid, that the pid is still the job's.
 */
#ifndef HELPERS_HOLD_JOB_PROCESS_H
#define HELPERS_HOLD_JOB_PROCESS_H

#include "hold/protocol/types.h"
#include "qos/process_id.h"

struct job_process {
	struct process_id id;
	int proc_fd;
};

struct job_status {
	pid_t tracer;
	bool is_dumping_core;
	/* These are sets of signals. The blocked ones are the main thread's. */
	uint64_t ignored, caught, blocked;
	uint64_t pending; /* sent to the whole process, and not yet taken by any thread */
};

/* Opens the folder of a process or thread. Returns HOLD_NO_PROCESS if it is gone. */
struct hold_outcome job_process_open(struct job_process *job, int root_fd, struct process_id id);

/* Returns whether the pid still belongs to the job, even if only to its zombie. */
bool job_process_owns_pid(const struct job_process *job);

/* Returns HOLD_NO_PROCESS if the main thread has begun to exit. */
struct hold_outcome job_process_check_not_exiting(const struct job_process *job);

/* Returns whether a main thread that was told to stop lacks only a CPU, or has just stopped. */
bool job_process_is_about_to_stop(const struct job_process *job);

/*
 * Fills in @status, and returns why the job cannot be held, if so: HOLD_NO_PROCESS,
 * HOLD_NO_MAIN_THREAD or HOLD_TRACED. The caller must not be tracing it.
 */
struct hold_outcome job_process_check(const struct job_process *job, struct job_status *status);

/* Returns HOLD_TAKEN_OVER with the pid of the job's tracer, which is 0 if that has already left. */
struct hold_outcome job_process_taken_over(const struct job_process *job);

#endif
