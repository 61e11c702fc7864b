/*
 * Names a process in a way that stays right after it has exited. The kernel reuses pids, but a pid
 * together with its start time names one process for good.
 */
#ifndef QOS_PROCESS_ID_H
#define QOS_PROCESS_ID_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct process_id {
	pid_t pid;
	/* In clock ticks since boot. It is 0 if unknown, and no action may touch such a process. */
	int64_t start_time;
};

static inline bool process_id_equal(struct process_id one, struct process_id other)
{
	return one.pid == other.pid && one.start_time == other.start_time;
}

#endif
