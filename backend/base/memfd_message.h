/*
 * Sends a number and a text of any size over a Unix socket, in one step that never blocks. The text
 * is put into a sealed file in memory (a memfd), and only its descriptor is sent. Metrics pages and
 * the admin socket's replies travel this way, so a slow reader cannot stall the sender.
 */
#ifndef BASE_MEMFD_MESSAGE_H
#define BASE_MEMFD_MESSAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct memfd_message {
	int64_t number;
	int fd;	     /* holds the text; the receiver closes it */
	size_t size; /* of the text, in bytes */
};

/* Neither function waits. On failure they set errno; EPIPE means that the other end has gone. */
bool memfd_message_send(int socket_fd, int64_t number, const char *text);
bool memfd_message_receive(int socket_fd, struct memfd_message *received);

#endif
