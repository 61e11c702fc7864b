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

/* The user sets `handle`, `context`, `limit` and any of the two options, and zeroes the rest. */
struct lines {
	line_handler *handle;
	void *context;
	size_t limit; /* the longest line that is accepted, in bytes */
	/* Option: a CR alone ends a line too, as in old spreadsheets and in progress bars. */
	bool cr_ends_line;
	/* Option: no-break spaces become plain ones, for text that was copied from a web page. */
	bool replaces_no_break_spaces;

	size_t number; /* the user may read this: the number of the line last handled, from 1 */

	char *partial; /* the start of a line whose end has not arrived yet */
	size_t partial_length;
	bool skipping;	    /* the rest of a line that is too long is being dropped */
	size_t pending_crs; /* how many CRs in a row the stream ends with, under cr_ends_line */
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
