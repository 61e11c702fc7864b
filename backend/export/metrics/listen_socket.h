/* The TCP socket behind --listen. We open it, so that its port outlives any one helper. */
#ifndef EXPORT_METRICS_LISTEN_SOCKET_H
#define EXPORT_METRICS_LISTEN_SOCKET_H

#include "qos/error.h"

struct listen_socket {
	int fd;
	char url[128];
};

bool listen_socket_open(struct listen_socket *listener, const char *address, struct error *error);

#endif
