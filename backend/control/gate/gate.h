/*
 * The gate is the Unix socket on which the online service reports its requests, so that the
 * governor can suspend offline work at once. gputop-qos-gate(7) describes its protocol. This file
 * decides when the socket is open, keeps it open, and shows its state as the snapshot source
 * "gate". The connections are in clients.h. All of it runs on the control thread, except for that
 * source's fill() and a worker that checks the socket's file.
 */
#ifndef CONTROL_GATE_GATE_H
#define CONTROL_GATE_GATE_H

#include "base/loop.h"
#include "snapshot/source.h"

/* What the gate uses. All of it must outlive the gate. */
struct gate_parts {
	const struct source_context *context;
	struct loop *loop;
	struct control *control;
	struct governor *governor;
	struct latency *latency;
	struct services *services;
};

/*
 * Call this before the control thread and the governor start, and close the source after that
 * thread has stopped. The gate listens while the governor is on, and always in the daemon or with
 * --gate-socket or --gate-group. It fails if one of those options is bad.
 */
struct source *gate_source_open(struct gate_parts parts, struct error *error);

#endif
