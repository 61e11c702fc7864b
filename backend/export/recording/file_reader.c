#include "export/recording/file_reader.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "qos/limits.h"
#include "qos/memory.h"
#include "qos/text.h"

#define BLOCK_BYTES 16384
/* A recording has a snapshot sooner than this; another kind of file is refused at once. */
#define MOST_LINES_BEFORE_FIRST 100
/* About half a second's work, in bytes read. */
#define SEARCH_BUDGET (INT64_C(1) << 30)
#define PARSING_COST 64

/* Where the line that @offset lies in ends, after its newline; or @give_up. */
static int64_t end_of_line(const struct file_reader *reader, int64_t offset, int64_t give_up)
{
	char block[BLOCK_BYTES];

	while (offset < give_up) {
		ssize_t got = pread(reader->fd, block, sizeof(block), offset);
		const char *newline = got > 0 ? memchr(block, '\n', (size_t)got) : NULL;

		if (newline)
			return MIN(offset + (newline - block) + 1, give_up);
		offset = got > 0 ? offset + got : give_up;
	}
	return give_up;
}

/* Where the line that @offset lies in starts. */
static int64_t start_of_line(const struct file_reader *reader, int64_t offset)
{
	char block[BLOCK_BYTES];

	while (offset > 0) {
		int64_t from = MAX(offset - BLOCK_BYTES, 0);
		ssize_t got = pread(reader->fd, block, (size_t)(offset - from), from);
		const char *newline = got > 0 ? memrchr(block, '\n', (size_t)got) : NULL;

		if (newline)
			return from + (newline - block) + 1;
		offset = from;
	}
	return 0;
}

static void parse_line(struct file_reader *reader, struct recorded_line *frame, char *line,
		       size_t length)
{
	const char *json = text_after(line, "\xef\xbb\xbf");

	json = json ? json : line;
	if (text_after(line, "\xff\xfe") || text_after(line, "\xfe\xff"))
		error_set(&reader->damage, STATUS_FAILED, "it is UTF-16; save it as UTF-8");
	else if (json + strspn(json, " \t\r\n") == line + length)
		return;
	else
		frame->snapshot =
			snapshot_from_json(json, length - (size_t)(json - line), &reader->damage);
	frame->damaged_lines += !frame->snapshot;
}

static void read_line(struct file_reader *reader, struct recorded_line *frame)
{
	size_t length = (size_t)(frame->end - frame->start);

	if (length > LIMIT_RECORDING_LINE_BYTES) {
		error_set(&reader->damage, STATUS_FAILED,
			  "a line is longer than the limit of %zu MiB",
			  LIMIT_RECORDING_LINE_BYTES / MIB);
		frame->damaged_lines++;
		return;
	}
	char *line = memory_resize(NULL, length + 1, 1);
	ssize_t got = pread(reader->fd, line, length, frame->start);

	length = (size_t)MAX(got, 0);
	line[length] = '\0';
	parse_line(reader, frame, line, length);
	free(line);
}

struct recorded_line file_reader_next(struct file_reader *reader, int64_t offset)
{
	struct recorded_line frame = { .start = offset, .end = offset };

	while (!frame.snapshot && frame.end < reader->size) {
		frame.start = frame.end;
		frame.end = end_of_line(reader, frame.start, reader->size);
		read_line(reader, &frame);
	}
	return frame;
}

struct recorded_line file_reader_previous(struct file_reader *reader, int64_t offset)
{
	struct recorded_line frame = { .start = offset, .end = offset };

	while (!frame.snapshot && frame.start > 0) {
		frame.end = frame.start;
		frame.start = file_reader_previous_offset(reader, frame.end);
		read_line(reader, &frame);
	}
	return frame;
}

int64_t file_reader_find_time(struct file_reader *reader, int64_t time_ms)
{
	int64_t low = 0, high = reader->size;

	while (low < high) {
		int64_t middle = start_of_line(reader, low + (high - low) / 2);
		struct recorded_line frame = file_reader_next(reader, middle);

		if (frame.snapshot && frame.snapshot->time_ms < time_ms)
			low = frame.end;
		else
			high = middle;
		snapshot_release(frame.snapshot);
	}
	return low;
}

/* Spares parsing nearly all of the lines that we wrote. */
static bool ends_without_events(const struct file_reader *reader, const struct recorded_line *frame)
{
	static const char end[] = "\"events\":[]}\n";
	char found[sizeof(end) - 1];

	return pread(reader->fd, found, sizeof(found), frame->end - (int64_t)sizeof(found)) ==
		       sizeof(found) &&
	       memcmp(found, end, sizeof(found)) == 0;
}

static bool has_news(const struct snapshot *snapshot)
{
	for (size_t i = 0; snapshot && i < snapshot->event_count; i++)
		if (!event_is_routine(&snapshot->events[i]))
			return true;
	return false;
}

struct recorded_line file_reader_find_event(struct file_reader *reader, int64_t offset,
					    bool forward, bool *gave_up)
{
	*gave_up = false;
	for (int64_t cost = 0; forward ? offset < reader->size : offset > 0;) {
		struct recorded_line frame = {
			.start = forward ? offset : file_reader_previous_offset(reader, offset),
			.end = forward ? end_of_line(reader, offset, reader->size) : offset,
		};

		offset = forward ? frame.end : frame.start;
		cost += frame.end - frame.start + BLOCK_BYTES;
		if (cost < SEARCH_BUDGET && ends_without_events(reader, &frame))
			continue;
		cost += (frame.end - frame.start) * PARSING_COST;
		read_line(reader, &frame);
		if (has_news(frame.snapshot))
			return frame;
		if (frame.snapshot && cost >= SEARCH_BUDGET) {
			*gave_up = true;
			return frame;
		}
		snapshot_release(frame.snapshot);
	}
	return (struct recorded_line){ 0 };
}

int64_t file_reader_previous_offset(const struct file_reader *reader, int64_t offset)
{
	return start_of_line(reader, offset - 1);
}

static bool has_early_snapshot(struct file_reader *reader, struct error *error)
{
	const int64_t longest = (int64_t)LIMIT_RECORDING_LINE_BYTES;
	struct recorded_line frame = { 0 };

	error_set(error, STATUS_FAILED, "it is empty");
	while (!frame.snapshot && frame.end < MIN(reader->size, longest + 1) &&
	       frame.damaged_lines < MOST_LINES_BEFORE_FIRST) {
		size_t damaged_before = frame.damaged_lines;

		frame.start = frame.end;
		frame.end = end_of_line(reader, frame.start,
					MIN(reader->size, frame.start + longest + 1));
		read_line(reader, &frame);
		if (frame.damaged_lines && !damaged_before)
			*error = reader->damage;
	}
	snapshot_release(frame.snapshot);
	return frame.snapshot != NULL;
}

bool file_reader_open(struct file_reader *reader, int fd, struct error *error)
{
	struct stat file;
	struct error cause;

	*reader = (struct file_reader){ .fd = fd };
	if (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode)) {
		error_set(&cause, STATUS_FAILED, "it is not a regular file");
	} else {
		reader->size = file.st_size;
		if (has_early_snapshot(reader, &cause))
			return true;
	}
	file_reader_close(reader);
	return error_set(error, STATUS_FAILED,
			 "%s; --replay takes a file from --record, with one JSON snapshot a line",
			 cause.text);
}

void file_reader_close(struct file_reader *reader)
{
	files_close(&reader->fd);
}
