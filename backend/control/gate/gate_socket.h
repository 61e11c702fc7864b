/* The gate's socket as a file: its folder, its group and mode, and whose it is. */
#ifndef CONTROL_GATE_GATE_SOCKET_H
#define CONTROL_GATE_GATE_SOCKET_H

#include <sys/types.h>
#include <sys/un.h>

#include "qos/error.h"

#define LISTENER_DEFAULT_PATH "/run/gputop-qos/gate.sock"

struct listener {
	struct sockaddr_un address;
	gid_t group;
	int fd;	     /* negative while it does not listen */
	int file_fd; /* pins the file, so that another cannot take its inode number */
};

/* Touches no file. Either text may be NULL for the default. */
bool listener_init(struct listener *listener, const char *path, const char *group,
		   struct error *error);

/* Replaces a dead socket, and nothing else. STATUS_REFUSED means that a live one is there. */
bool listener_open(struct listener *listener, struct error *error);
/* Whether the path still leads to it. */
bool listener_is_reachable(const struct listener *listener);
/* Leaves the folder, which containers have mounted. Safe if it does not listen. */
void listener_close(struct listener *listener);

#endif
