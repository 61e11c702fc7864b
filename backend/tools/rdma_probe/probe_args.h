/*
 * How gputop-qos hands `rdma-probe` over to gputop-qos-verbs, which has libibverbs. It parses the
 * options, and then replaces itself with "gputop-qos-verbs VERSION probe ARGUMENT...". probe_args.c
 * both writes and parses those arguments, so that the two stay in step.
 */
#ifndef TOOLS_RDMA_PROBE_PROBE_ARGS_H
#define TOOLS_RDMA_PROBE_PROBE_ARGS_H

#include "qos/probe.h"

#define VERBS_PROBE_MODE "probe"

/*
 * These are the positions of the arguments. A text option that was given starts with '=', and one
 * that was not is empty; this tells an empty value from an absent one.
 */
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

/* The strings in here point into the arguments. */
struct probe_args {
	struct probe_settings settings;
	const char *listen;
	bool as_json;
};

bool probe_args_parse(struct probe_args *args, char *const arguments[PROBE_ARG_COUNT],
		      struct error *error);

#endif
