/*
 * Asks libibverbs about every port, through a short-lived helper: the library loads the plug-ins of
 * all vendors and never unloads them, and a fault in one must not end the console.
 */
#ifndef NODE_RDMA_VERBS_CLIENT_H
#define NODE_RDMA_VERBS_CLIENT_H

#include <limits.h>

#include "node/rdma/port_info.h"

#define VERBS_PROGRAM "gputop-qos-verbs"
#define SURVEY_MODE "survey"

/* The helper sends each as one message, on HELPER_FIRST_FD. */
struct surveyed_port {
	char device[NAME_MAX + 1];
	int number;
	struct port_facts facts;
};

struct survey {
	struct surveyed_port *ports; /* the caller frees them */
	size_t count;
};

/* Blocks for seconds at most, unless a driver hangs. Whatever fails, its ports are left out. */
struct survey survey_take(void);

/* All unknown for a port that it lacks. */
struct port_facts survey_find(const struct survey *survey, const char *device, int number);

#endif
