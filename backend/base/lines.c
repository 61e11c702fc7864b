#include "base/lines.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "qos/memory.h"
#include "qos/text.h"

/* The buffer is on the stack, where it stays resident in each thread that has read a file. */
#define READ_BYTES 8192

static void deliver_line(struct lines *lines, char *line, size_t length)
{
	size_t mark = strlen(BYTE_ORDER_MARK);

	while (length && line[length - 1] == '\r')
		length--;
	line[length] = '\0';
	/* Files that were joined with cat have a byte order mark on later lines too. */
	if (length >= mark && memcmp(line, BYTE_ORDER_MARK, mark) == 0) {
		line += mark;
		length -= mark;
	}
	if (lines->replaces_no_break_spaces)
		length = text_replace_no_break_spaces(line, length);
	lines->number++;
	lines->handle(lines->context, line, length);
}

static void append_to_partial(struct lines *lines, const char *bytes, size_t count)
{
	if (!lines->partial)
		lines->partial = memory_resize(NULL, lines->limit + 1, 1);
	memcpy(lines->partial + lines->partial_length, bytes, count);
	lines->partial_length += count;
}

/* @piece is a part of one line. If @ends_line is set, its newline follows it in memory. */
static void add_piece(struct lines *lines, char *piece, size_t length, bool ends_line)
{
	if (!lines->skipping && lines->partial_length + length > lines->limit) {
		lines->skipping = true;
		lines->partial_length = 0;
		lines->number++;
		lines->handle(lines->context, NULL, 0);
	}
	if (lines->skipping) {
		lines->skipping = !ends_line;
	} else if (!ends_line) {
		append_to_partial(lines, piece, length);
	} else if (!lines->partial_length) {
		deliver_line(lines, piece, length);
	} else {
		append_to_partial(lines, piece, length);
		deliver_line(lines, lines->partial, lines->partial_length);
		lines->partial_length = 0;
	}
}

static void split_at_newlines(struct lines *lines, char *bytes, size_t count)
{
	while (count) {
		char *newline = memchr(bytes, '\n', count);
		size_t length = newline ? (size_t)(newline - bytes) : count;

		add_piece(lines, bytes, length, newline != NULL);
		if (!newline)
			return;
		bytes += length + 1;
		count -= length + 1;
	}
}

/*
 * The first CR of a run has ended its line already. If an LF follows the run, the whole is one line
 * end, as in CRLF. Otherwise each further CR ends an empty line. Returns how many bytes it used.
 */
static size_t continue_cr_run(struct lines *lines, const char *bytes, size_t count)
{
	size_t used = 0;

	while (used < count && bytes[used] == '\r')
		used++;
	lines->pending_crs += used;
	if (used == count)
		return used;
	size_t empty_lines = bytes[used] == '\n' ? 0 : lines->pending_crs - 1;

	lines->pending_crs = 0;
	while (empty_lines--)
		deliver_line(lines, (char[]){ "" }, 0);
	return used + (bytes[used] == '\n');
}

/* Feeds the bytes up to and including the first CR, which becomes an LF. Returns their number. */
static size_t feed_through_cr(struct lines *lines, char *bytes, size_t count)
{
	char *cr = memchr(bytes, '\r', count);

	if (cr) {
		*cr = '\n';
		count = (size_t)(cr - bytes) + 1;
		lines->pending_crs = 1;
	}
	split_at_newlines(lines, bytes, count);
	return count;
}

void lines_feed(struct lines *lines, char *bytes, size_t count)
{
	if (!lines->cr_ends_line) {
		split_at_newlines(lines, bytes, count);
		return;
	}
	for (size_t used = 0; used < count;)
		used += lines->pending_crs ? continue_cr_run(lines, bytes + used, count - used)
					   : feed_through_cr(lines, bytes + used, count - used);
}

void lines_finish(struct lines *lines)
{
	if (lines->partial_length)
		deliver_line(lines, lines->partial, lines->partial_length);
	lines_discard(lines);
}

void lines_discard(struct lines *lines)
{
	free(lines->partial);
	lines->partial = NULL;
	lines->partial_length = 0;
	lines->skipping = false;
	lines->pending_crs = 0;
}

bool lines_read(struct lines *lines, int fd, size_t max_bytes)
{
	char bytes[READ_BYTES];

	for (size_t total = 0;;) {
		ssize_t got = read(fd, bytes, sizeof(bytes));

		if (got < 0 && errno == EINTR)
			continue;
		if (got <= 0)
			return got == 0;
		total += (size_t)got;
		if (total > max_bytes) {
			errno = EFBIG;
			return false;
		}
		lines_feed(lines, bytes, (size_t)got);
	}
}
