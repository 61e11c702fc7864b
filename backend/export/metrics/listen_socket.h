/* The TCP socket behind --listen. We open it, so that its port outlives any one helper. */
#ifndef EXPORT_METRICS_LISTEN_SOCKET_H
#define EXPORT_METRICS_LISTEN_SOCKET_H

#include "qos/error.h"

struct endpoint {
	int fd;
	char url[128];
};

bool endpoint_open(struct endpoint *endpoint, const char *address, struct error *error);

#endif
