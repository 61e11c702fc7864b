/* Splits a stream into lines, in constant memory, however its bytes arrive. */
#ifndef BASE_LINES_H
#define BASE_LINES_H

#include <stdbool.h>
#include <stddef.h>

#include "qos/limits.h"

/*
 * @line ends in a NUL, has no LF, CRLF or byte order mark, and may be changed. It is NULL for a
 * line past the limit, which is reported once, as soon as it is known, and skipped.
 */
typedef void line_handler(void *context, char *line, size_t length);

/* Set the first three members, and zero the rest. */
struct lines {
	line_handler *handle;
	void *context;
	size_t limit;
	size_t number; /* of the line last handled, from 1 */
	char *partial;
	size_t partial_length;
	bool skipping;
};

/* Whole lines are handled in place, so @bytes is changed. */
void lines_feed(struct lines *lines, char *bytes, size_t count);

/* At the end of the stream: handles a last line that lacks its newline, and starts afresh. */
void lines_finish(struct lines *lines);

/* Forgets such a line instead. One of the two must be called, to release the buffer. */
void lines_discard(struct lines *lines);

/* Feeds all that is left of @fd. False with errno if a read fails; EFBIG past @max_bytes. */
bool lines_read(struct lines *lines, int fd, size_t max_bytes);

#endif
