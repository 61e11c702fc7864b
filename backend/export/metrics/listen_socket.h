/*
 * Opens the TCP socket of --listen for the exporter. The main program opens it, and not the
 * helper, so that the port may be a privileged one and stays open while a helper is replaced.
 */
#ifndef EXPORT_METRICS_LISTEN_SOCKET_H
#define EXPORT_METRICS_LISTEN_SOCKET_H

#include "qos/error.h"

struct listen_socket {
	int fd;
	char url[128]; /* "http://127.0.0.1:9840/metrics" */
};

/* Listens on @address, which is HOST:PORT, [IPV6]:PORT or :PORT. On failure `fd` is -1. */
bool listen_socket_open(struct listen_socket *listener, const char *address, struct error *error);

#endif
