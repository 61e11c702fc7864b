/* How gputop-qos hands a probe to gputop-qos-verbs: as the arguments of an exec. */
#ifndef TOOLS_RDMA_PROBE_PROBE_ARGS_H
#define TOOLS_RDMA_PROBE_PROBE_ARGS_H

#include "qos/probe.h"

#define VERBS_PROBE_MODE "probe"

/* Text that was given follows a '=', since it may be empty. */
enum probe_arg {
	PROBE_ARG_FORMAT,
	PROBE_ARG_LISTEN,
	PROBE_ARG_CONNECT,
	PROBE_ARG_DEVICE,
	PROBE_ARG_QPS,
	PROBE_ARG_SIZE,
	PROBE_ARG_ROUND_TRIPS,
	PROBE_ARG_GID_INDEX,
	PROBE_ARG_COUNT
};

/* Its text is that of the arguments. */
struct probe_args {
	struct probe_settings settings;
	const char *listen;
	bool as_json;
};

bool probe_args_parse(struct probe_args *args, char *const arguments[PROBE_ARG_COUNT],
		      struct error *error);

#endif
