/* The socket on which the online service reports its requests. gputop-qos-gate(7) describes it. */
#ifndef CONTROL_GATE_GATE_H
#define CONTROL_GATE_GATE_H

#include "base/loop.h"
#include "snapshot/source.h"

struct gate_parts {
	const struct source_context *context;
	struct loop *loop;
	struct control *control;
	struct governor *governor;
	struct latency *latency;
};

/*
 * Before the loop's thread and the governor start. It listens only while the settings, the mode or
 * a running governor ask for that. Close it after that thread has stopped, and before its parts.
 */
struct source *gate_source_open(struct gate_parts parts, struct error *error);

#endif
