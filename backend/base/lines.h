/*
 * Splits a stream into lines, in constant memory, whatever the sizes of the pieces in which its
 * bytes arrive. Log files, metrics pages, the driver's dumps and the gate's clients are all read
 * through it.
 */
#ifndef BASE_LINES_H
#define BASE_LINES_H

#include <stdbool.h>
#include <stddef.h>

#include "qos/limits.h"

/*
 * A handler gets each line without its LF, CRLF or byte order mark, and with a NUL after it. It may
 * change the line. For a line that is longer than the limit it is called once, with NULL, as soon
 * as that is known, and the line is skipped.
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

/* Handles each line that @bytes completes. Lines are handled in place, so @bytes is changed. */
void lines_feed(struct lines *lines, char *bytes, size_t count);

/* Ends the stream: it handles a last line that lacks its newline, and frees the buffer. */
void lines_finish(struct lines *lines);

/* Ends the stream and drops such a line. Every stream must end with this or lines_finish(). */
void lines_discard(struct lines *lines);

/*
 * Feeds all that is left of @fd, but does not end the stream. It returns false with errno set if a
 * read fails, and with EFBIG if there is more than @max_bytes.
 */
bool lines_read(struct lines *lines, int fd, size_t max_bytes);

#endif
