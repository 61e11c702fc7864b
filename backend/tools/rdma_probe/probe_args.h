/* How gputop-qos hands a probe to gputop-qos-verbs: as the arguments of an exec. */
#ifndef TOOLS_RDMA_PROBE_PROBE_ARGS_H
#define TOOLS_RDMA_PROBE_PROBE_ARGS_H

#include "qos/probe.h"

#define LAUNCH_MODE "probe"

/* Text that was given follows a '=', since it may be empty. */
enum launch_argument {
	LAUNCH_FORMAT,
	LAUNCH_LISTEN,
	LAUNCH_CONNECT,
	LAUNCH_DEVICE,
	LAUNCH_QPS,
	LAUNCH_SIZE,
	LAUNCH_ROUND_TRIPS,
	LAUNCH_GID_INDEX,
	LAUNCH_ARGUMENTS
};

/* Its text is that of the arguments. */
struct launch {
	struct probe_settings settings;
	const char *listen;
	bool as_json;
};

bool launch_parse(struct launch *launch, char *const arguments[LAUNCH_ARGUMENTS],
		  struct error *error);

#endif
