/*
 * The KFD debug ioctls on one process. For ENABLE the calling thread must be that process's tracer,
 * and under the older ptrace rule for every other call but DISABLE too. A function that returns an
 * int gives a negative errno value on failure.
 */
#ifndef HELPERS_HOLD_KFD_DEBUG_H
#define HELPERS_HOLD_KFD_DEBUG_H

#include <errno.h>

#include "hold/protocol/types.h"
#include "node/kfd/kfd_abi.h"

/* Zero it, and set pid. */
struct kfd_debug {
	pid_t pid;
	int fd;	      /* 0 until it is opened */
	bool enabled; /* ENABLE was tried; even a failed one can need a DISABLE */
	uint32_t runtime_state;
};

/* Opens /dev/kfd, unless it is open. The caller's exit will then preempt every GPU once. */
struct hold_outcome kfd_debug_open(struct kfd_debug *driver);
/* Returns HOLD_DEBUGGED if the process is in debug mode. If it is not, the kernel logs a line. */
struct hold_outcome kfd_debug_check_not_debugged(struct kfd_debug *driver);
/* Enables debugging and acknowledges runtime events in advance. */
struct hold_outcome kfd_debug_enable(struct kfd_debug *driver);
/* If the process is in debug mode, makes us the owner of that session and returns true. */
bool kfd_debug_reclaim(struct kfd_debug *driver);
/* Ends the debug mode, which resumes every queue. */
int kfd_debug_disable(struct kfd_debug *driver);
/* Returns 1 if the job's runtime has started or shut down since the last call, else 0. */
int kfd_debug_runtime_changed(struct kfd_debug *driver);
/* Returns the number of queues, and clears their new flag, without which none can be suspended. */
int kfd_debug_snapshot(struct kfd_debug *driver, struct kfd_queue_entry entries[KFD_MAX_QUEUES]);
/* These return how many were done and mark the others in ids. Each call preempts the GPU. */
int kfd_debug_suspend(struct kfd_debug *driver, uint32_t *ids, uint32_t count, uint8_t grace);
int kfd_debug_resume(struct kfd_debug *driver, uint32_t *ids, uint32_t count);

/* Turns the negative errno value of a debug ioctl into an outcome. */
static inline struct hold_outcome kfd_debug_failure(int error)
{
	return hold_outcome(error == -ESRCH ? HOLD_JOB_ENDED : HOLD_DRIVER_ERROR, -error);
}

#endif
