/*
 * Where holders are found: for each held process a socket and a status file, in a folder that only
 * root can enter. Neither is a lock, and the next holder replaces what a killed one left behind.
 * Descriptors never block. Failures are negative errno values.
 */
#ifndef HOLD_PROTOCOL_HOLD_SOCKET_H
#define HOLD_PROTOCOL_HOLD_SOCKET_H

#include <sys/un.h>

#include "hold/protocol/message.h"

#ifndef CONTROL_FOLDER
#define CONTROL_FOLDER "/run/gputop-qos-control"
#endif

/* The descriptor on which a new holder finds its first claimant. */
#define HOLD_SOCKET_FIRST_FD 3

/* For the process's tracer only. Listening makes the folder, or refuses an unsafe one (EPERM). */
int hold_socket_listen(pid_t process);
int hold_socket_create_status(pid_t process);
void hold_socket_write_status(int fd, const struct hold_status *status);
void hold_socket_remove(pid_t process);

/* The same for the folder's other socket, the governor's. */
int hold_socket_make_folder(void);
int hold_socket_listen_at(struct sockaddr_un address);
int hold_socket_connect_to(struct sockaddr_un address);

int hold_socket_accept(int listener);
int hold_socket_connect(pid_t process);
/* The pid at the other end, or -EPERM if it is not root. */
pid_t hold_socket_peer(int fd);
bool hold_socket_read_status(pid_t process, struct hold_status *status);

int hold_socket_send(int fd, const struct message *message);
/* 0; or -EAGAIN for nothing yet, -EBADMSG for a foreign message, -EPIPE after the last one. */
int hold_socket_receive(int fd, struct message *message);

#endif
