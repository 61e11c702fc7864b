/*
 * A number and a text of any size, sent over a Unix socket in one step that never blocks: the
 * text travels as a sealed file in memory.
 */
#ifndef BASE_MEMFD_MESSAGE_H
#define BASE_MEMFD_MESSAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct memfd_message {
	int64_t number;
	int fd; /* the receiver closes it */
	size_t size;
};

/* Both set errno on failure; EPIPE is the end of the connection. */
bool memfd_message_send(int socket_fd, int64_t number, const char *text);
bool memfd_message_receive(int socket_fd, struct memfd_message *parcel);

#endif
