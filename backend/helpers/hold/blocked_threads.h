/* Finds the threads that wait in the driver because of a debugger. No event announces them. */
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

/* Returns how many. A call that is merely under way is listed too. */
size_t blocked_threads_find(pid_t pid, struct blocked_call calls[BLOCKED_MAX]);

#endif
