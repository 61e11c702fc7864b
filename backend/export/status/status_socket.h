/* Creates and removes the status socket as a file: its folder, its group and its mode. */
#ifndef EXPORT_STATUS_STATUS_SOCKET_H
#define EXPORT_STATUS_STATUS_SOCKET_H

#include <sys/stat.h>
#include <sys/un.h>

#include "qos/optional.h"

/* The user sets `address` and `group`, and sets `fd` to -1. */
struct status_socket {
	struct sockaddr_un address;
	struct opt_int group; /* without one, only the owner may connect */
	int fd;		      /* negative while it does not listen */
	struct stat file;     /* tells our file from a later one of the same name */
};

struct sockaddr_un status_socket_address(const char *path);

/* Listens, unless it does so already and its file is still there. Returns 0 or an errno value. */
int status_socket_ensure(struct status_socket *listener);
void status_socket_close(struct status_socket *listener);

#endif
