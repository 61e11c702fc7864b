// SPDX-License-Identifier: MIT
/* Reads the agent's requests and writes its replies, in the format that message.h describes. */
#include "message.h"

#include <err.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool receive(void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = read(STDIN_FILENO, (char *)bytes + done, size - done);

		if (count <= 0)
			return false;
		done += (size_t)count;
	}
	return true;
}

static void transmit(const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = write(STDIN_FILENO, (const char *)bytes + done, size - done);

		if (count < 0)
			err(1, "replying");
		done += (size_t)count;
	}
}

bool message_receive(struct request *request)
{
	uint32_t size;

	*request = (struct request){ 0 };
	if (!receive(&size, sizeof(size)))
		return false;
	request->size = size;
	request->bytes = malloc(size);
	if (!request->bytes)
		err(1, "a request of %u bytes", size);
	return receive(request->bytes, size);
}

void message_reply(int error, const char *bytes, size_t size)
{
	uint32_t header[] = { (uint32_t)error, (uint32_t)size };

	transmit(header, sizeof(header));
	transmit(bytes, size);
}

char *message_bytes(struct request *request, size_t *size)
{
	char *field = request->bytes + request->offset;
	size_t left = request->size - request->offset;
	uint32_t length;

	if (left <= sizeof(length))
		errx(1, "a request lacks a field");
	memcpy(&length, field, sizeof(length));
	if (length >= left - sizeof(length))
		errx(1, "a field is longer than its request");
	request->offset += sizeof(length) + length + 1;
	*size = length;
	return field + sizeof(length);
}

char *message_text(struct request *request)
{
	size_t size;

	return message_bytes(request, &size);
}

long message_number(struct request *request)
{
	return strtol(message_text(request), NULL, 10);
}

char **message_list(struct request *request)
{
	size_t count = (size_t)message_number(request);
	char **list = calloc(count + 1, sizeof(*list));

	if (!list)
		err(1, "a list of %zu fields", count);
	for (size_t i = 0; i < count; i++)
		list[i] = message_text(request);
	return list;
}
