/*
 * Joins the driver's log lines into events: a memory fault, a reset of one process's queues, and a
 * reset of a whole card with the processes that it hit. It keeps a little state for each card,
 * because the lines of several cards can be interleaved.
 */
#ifndef NODE_FAULTS_FAULT_EVENTS_H
#define NODE_FAULTS_FAULT_EVENTS_H

#include "node/faults/driver_log.h"
#include "qos/limits.h"
#include "snapshot/events.h"

/* One bad kernel faults on many pages, so a process's faults on a card are this far apart. */
#define FAULT_QUIET_NS (10 * NS_PER_S)
/* A trouble that is older than this is not taken for the cause of a reset. */
#define FAULT_CAUSE_NS (60 * NS_PER_S)

struct card_log {
	char pci[24];
	/* This says which line a DRIVER_LINE_PROCESS would complete, if any. */
	enum driver_line_kind begun;
	struct logged_process faulter, culprit;
	/* That process's faults are not reported before that time. */
	pid_t quiet_pid;
	int64_t quiet_until_ns;
	const char *trouble;
	int64_t trouble_ns;
};

/* The user sets `events`, and zeroes the rest. */
struct fault_events {
	struct events *events;
	/* The first is for the lines that name no card. */
	struct card_log cards[1 + LIMIT_GPUS];
};

/*
 * Takes the next line. @before is the latest snapshot from before the line was logged, since the
 * processes that a reset hits may be gone a moment later.
 */
void fault_events_add_line(struct fault_events *faults, const struct driver_line *line,
			   const struct snapshot *before, int64_t now_ns);

#endif
