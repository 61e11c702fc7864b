/* The gate's socket as a file: its folder, its group and mode, and whose it is. */
#ifndef CONTROL_GATE_GATE_SOCKET_H
#define CONTROL_GATE_GATE_SOCKET_H

#include <sys/types.h>
#include <sys/un.h>

#include "qos/error.h"

#define GATE_SOCKET_DEFAULT_PATH "/run/gputop-qos/gate.sock"

struct gate_socket {
	struct sockaddr_un address;
	gid_t group;
	int fd;	     /* negative while it does not listen */
	int file_fd; /* pins the file, so that another cannot take its inode number */
};

/* Touches no file. Either text may be NULL for the default. */
bool gate_socket_init(struct gate_socket *listener, const char *path, const char *group,
		      struct error *error);

/* Replaces a dead socket, and nothing else. STATUS_REFUSED means that a live one is there. */
bool gate_socket_open(struct gate_socket *listener, struct error *error);
/* Whether the path still leads to it. */
bool gate_socket_is_reachable(const struct gate_socket *listener);
/* Leaves the folder, which containers have mounted. Safe if it does not listen. */
void gate_socket_close(struct gate_socket *listener);

#endif
