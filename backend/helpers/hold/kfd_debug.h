/*
 * The KFD debug ioctls on one process. The caller must be that process's tracer. A function that
 * returns an int gives a negative errno value on failure.
 */
#ifndef HELPERS_HOLD_KFD_DEBUG_H
#define HELPERS_HOLD_KFD_DEBUG_H

#include <errno.h>

#include "hold/protocol/types.h"
#include "node/kfd/kfd_abi.h"

struct kfd_debug {
	pid_t pid;
	int fd;
	bool enabled; /* ENABLE was tried; even a failed one can need a DISABLE */
	uint32_t runtime_state;
};

/* Returns whether the process has GPU queues. It reads sysfs, so it needs no attachment. */
bool kfd_debug_has_queues(pid_t pid);
/* Opens the device, enables debugging and acknowledges runtime events in advance. */
struct hold_outcome kfd_debug_enable(struct kfd_debug *driver, pid_t pid);
/* Resumes every queue. Does nothing unless enabled. */
void kfd_debug_disable(struct kfd_debug *driver);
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
