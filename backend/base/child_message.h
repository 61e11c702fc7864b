/*
 * The messages between gputop-qos and a helper that child_start() started. Each is one datagram on
 * their SOCK_SEQPACKET socket, so it arrives whole and needs no length field. A message can be a
 * plain struct, because a helper of another version refuses to run. Both ends use these functions:
 * the parent on child.fd, and the helper on CHILD_SOCKET_FD.
 */
#ifndef BASE_CHILD_MESSAGE_H
#define BASE_CHILD_MESSAGE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/*
 * Sends one message, which must not be empty. If the socket is full, a helper waits for room, while
 * the parent fails with EAGAIN. Returns false with errno set; it never raises SIGPIPE.
 */
bool child_message_send(int fd, const void *message, size_t size);

/*
 * Waits for one message of at most @size bytes, and returns its length. @deadline_ns is on the
 * system clock, and may be TIME_NEVER. On failure it returns -1, and errno is
 *   EPIPE      if the other end has gone;
 *   ETIMEDOUT  if the deadline has passed, even if a message is waiting;
 *   ECANCELED  if @cancel_fd, which may be -1, is readable;
 *   EMSGSIZE   if the message was longer than @size.
 */
ssize_t child_message_receive(int fd, void *message, size_t size, int64_t deadline_ns,
			      int cancel_fd);

#endif
