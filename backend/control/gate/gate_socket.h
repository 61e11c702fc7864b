/*
 * Creates and removes the gate's listening socket as a file: its folder, its group and its mode. It
 * takes care never to remove a file that is not ours, or a socket on which another program listens.
 */
#ifndef CONTROL_GATE_GATE_SOCKET_H
#define CONTROL_GATE_GATE_SOCKET_H

#include <sys/stat.h>
#include <sys/types.h>
#include <sys/un.h>

#include "qos/error.h"

#define GATE_SOCKET_DEFAULT_PATH "/run/gputop-qos/gate.sock"

struct gate_socket {
	struct sockaddr_un address;
	gid_t group;
	int fd; /* negative while it does not listen */
	/* The file that bind() made. file_fd keeps it open, so no other file can get its inode. */
	int file_fd;
	struct stat file;
};

/* Checks @path and looks up @group, either of which may be NULL for the default. */
bool gate_socket_init(struct gate_socket *listener, const char *path, const char *group,
		      struct error *error);

/* Starts to listen. It replaces a dead socket, and fails with STATUS_REFUSED on a live one. */
bool gate_socket_open(struct gate_socket *listener, struct error *error);
/* Returns whether the path still leads to our file. A worker may call this on a copy. */
bool gate_socket_is_reachable(const struct gate_socket *listener);
/* Removes the socket, if it is open, but leaves its folder, which containers have mounted. */
void gate_socket_close(struct gate_socket *listener);

#endif
