/*
 * Finds the job's threads that wait in the driver because of a debugger: in a queue destroy, or in
 * the runtime's start or shutdown. No event announces them, so this reads /proc.
 */
#ifndef HELPERS_HOLD_BLOCKED_THREADS_H
#define HELPERS_HOLD_BLOCKED_THREADS_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define BLOCKED_MAX 64
#define BLOCKED_UNKNOWN_QUEUE UINT32_MAX

struct blocked_call {
	pid_t thread;
	uint32_t request; /* KFD_DESTROY_QUEUE or KFD_RUNTIME_ENABLE */
	uint32_t queue;	  /* the one being destroyed */
};

/* Fills in @calls and returns their number. A call that is under way and not stuck is listed too.
 */
size_t blocked_threads_find(pid_t pid, struct blocked_call calls[BLOCKED_MAX]);

#endif
