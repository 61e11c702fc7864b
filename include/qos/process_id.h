#ifndef QOS_PROCESS_ID_H
#define QOS_PROCESS_ID_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Pids are reused; a pid with its start time names one process for good. */
struct process_id {
	pid_t pid;
	int64_t start_time; /* clock ticks since boot; 0 if unknown, which nothing may act on */
};

static inline bool process_id_equal(struct process_id one, struct process_id other)
{
	return one.pid == other.pid && one.start_time == other.start_time;
}

#endif
