/*
 * The files through which a holder is reached: for each held process a socket and a status file, in
 * the control folder, which only root can enter. Neither is a lock, and the next holder replaces
 * what a killed one left behind. The descriptors never block. A function that returns an int gives
 * a negative errno value on failure.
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

/* Only the holder of @process may call these four. An unsafe folder is refused with -EPERM. */
int hold_socket_listen(pid_t process);
int hold_socket_create_status(pid_t process);
void hold_socket_write_status(int fd, const struct hold_status *status);
void hold_socket_remove(pid_t process);

/* The governor's admin socket is in the same folder, and uses these three. */
int hold_socket_make_folder(void);
int hold_socket_listen_at(struct sockaddr_un address);
int hold_socket_connect_to(struct sockaddr_un address);

/* Returns whether the socket file of @process is there. */
bool hold_socket_exists(pid_t process);
/* Returns whether that file is there with no holder listening, as after a holder was killed. */
bool hold_socket_is_stale(pid_t process);

int hold_socket_accept(int listener);
int hold_socket_connect(pid_t process);
/* Returns the pid at the other end, or -EPERM if it is not root. */
pid_t hold_socket_peer(int fd);
/* Returns false if the file is missing, unreadable or damaged. */
bool hold_socket_read_status(pid_t process, struct hold_status *status);

int hold_socket_send(int fd, const struct message *message);
/* Returns 0, -EAGAIN if nothing has come, -EBADMSG for another format, or -EPIPE at the end. */
int hold_socket_receive(int fd, struct message *message);

#endif
