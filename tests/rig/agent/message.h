// SPDX-License-Identifier: MIT
/*
 * The agent's wire format. It reads requests from standard input, which is a serial port, and
 * writes its replies to the same port.
 *
 * A request is a 32-bit length and that many bytes of fields. Each field is a 32-bit length, its
 * bytes and a NUL. A reply is a 32-bit errno, a 32-bit length and that many bytes. Numbers inside
 * fields and replies are decimal text.
 */
#ifndef MESSAGE_H
#define MESSAGE_H

#include <stdbool.h>
#include <stddef.h>

struct request {
	char *bytes;
	size_t size, offset;
};

/* Reads one request, or returns false if the host has gone. The caller frees request->bytes. */
bool message_receive(struct request *request);
void message_reply(int error, const char *bytes, size_t size);

/* Each of these consumes the request's next field. */
char *message_bytes(struct request *request, size_t *size);
char *message_text(struct request *request);
long message_number(struct request *request);

/* Consumes a count and that many fields. The caller frees the list, which ends in NULL. */
char **message_list(struct request *request);

#endif
