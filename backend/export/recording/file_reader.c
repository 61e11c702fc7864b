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
/* A file with this many bad lines before its first snapshot is refused as not a recording. */
#define MOST_LINES_BEFORE_FIRST 100
/*
 * A search for an event gives up after reading this many bytes, which takes about half a second.
 */
#define SEARCH_BUDGET (INT64_C(1) << 30)
/* Parsing a byte counts against that budget as much as reading this many. */
#define PARSING_COST 64

/* Returns the offset just past the next newline from @offset on, but @limit at most. */
static int64_t end_of_line(const struct file_reader *reader, int64_t offset, int64_t limit)
{
	char block[BLOCK_BYTES];

	while (offset < limit) {
		ssize_t got = pread(reader->fd, block, sizeof(block), offset);
		const char *newline = got > 0 ? memchr(block, '\n', (size_t)got) : NULL;

		if (newline)
			return MIN(offset + (newline - block) + 1, limit);
		offset = got > 0 ? offset + got : limit;
	}
	return limit;
}

/* Returns the start of the line that @offset lies in. */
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

static void parse_line(struct file_reader *reader, struct recorded_line *entry, char *line,
		       size_t length)
{
	const char *json = text_after(line, BYTE_ORDER_MARK);

	json = json ? json : line;
	if (text_after(line, "\xff\xfe") || text_after(line, "\xfe\xff"))
		error_set(&reader->damage, STATUS_FAILED, "it is UTF-16; save it as UTF-8");
	else if (json + strspn(json, " \t\r\n") == line + length)
		return;
	else
		entry->snapshot =
			snapshot_from_json(json, length - (size_t)(json - line), &reader->damage);
	entry->damaged_lines += !entry->snapshot;
}

static void read_line(struct file_reader *reader, struct recorded_line *entry)
{
	size_t length = (size_t)(entry->end - entry->start);

	if (length > LIMIT_RECORDING_LINE_BYTES) {
		error_set(&reader->damage, STATUS_FAILED,
			  "a line is longer than the limit of %zu MiB",
			  LIMIT_RECORDING_LINE_BYTES / MIB);
		entry->damaged_lines++;
		return;
	}
	char *line = memory_resize(NULL, length + 1, 1);
	ssize_t got = pread(reader->fd, line, length, entry->start);

	length = (size_t)MAX(got, 0);
	line[length] = '\0';
	parse_line(reader, entry, line, length);
	free(line);
}

struct recorded_line file_reader_next(struct file_reader *reader, int64_t offset)
{
	struct recorded_line entry = { .start = offset, .end = offset };

	while (!entry.snapshot && entry.end < reader->size) {
		entry.start = entry.end;
		entry.end = end_of_line(reader, entry.start, reader->size);
		read_line(reader, &entry);
	}
	return entry;
}

struct recorded_line file_reader_previous(struct file_reader *reader, int64_t offset)
{
	struct recorded_line entry = { .start = offset, .end = offset };

	while (!entry.snapshot && entry.start > 0) {
		entry.end = entry.start;
		entry.start = file_reader_previous_offset(reader, entry.end);
		read_line(reader, &entry);
	}
	return entry;
}

int64_t file_reader_find_time(struct file_reader *reader, int64_t time_ms)
{
	int64_t low = 0, high = reader->size;

	while (low < high) {
		int64_t middle = start_of_line(reader, low + (high - low) / 2);
		struct recorded_line entry = file_reader_next(reader, middle);

		if (entry.snapshot && entry.snapshot->time_ms < time_ms)
			low = entry.end;
		else
			high = middle;
		snapshot_release(entry.snapshot);
	}
	return low;
}

/* We write `events` last, so the end of a line shows that it has none without parsing it. */
static bool ends_without_events(const struct file_reader *reader, const struct recorded_line *entry)
{
	static const char end[] = "\"events\":[]}\n";
	char found[sizeof(end) - 1];

	return pread(reader->fd, found, sizeof(found), entry->end - (int64_t)sizeof(found)) ==
		       sizeof(found) &&
	       memcmp(found, end, sizeof(found)) == 0;
}

static bool has_notable_event(const struct snapshot *snapshot)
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
		struct recorded_line entry = {
			.start = forward ? offset : file_reader_previous_offset(reader, offset),
			.end = forward ? end_of_line(reader, offset, reader->size) : offset,
		};

		offset = forward ? entry.end : entry.start;
		cost += entry.end - entry.start + BLOCK_BYTES;
		if (cost < SEARCH_BUDGET && ends_without_events(reader, &entry))
			continue;
		cost += (entry.end - entry.start) * PARSING_COST;
		read_line(reader, &entry);
		if (has_notable_event(entry.snapshot))
			return entry;
		if (entry.snapshot && cost >= SEARCH_BUDGET) {
			*gave_up = true;
			return entry;
		}
		snapshot_release(entry.snapshot);
	}
	return (struct recorded_line){ 0 };
}

int64_t file_reader_previous_offset(const struct file_reader *reader, int64_t offset)
{
	return start_of_line(reader, offset - 1);
}

/* Returns whether there is a snapshot near the start. If not, @error is the first fault found. */
static bool has_early_snapshot(struct file_reader *reader, struct error *error)
{
	const int64_t longest = (int64_t)LIMIT_RECORDING_LINE_BYTES;
	struct recorded_line entry = { 0 };

	error_set(error, STATUS_FAILED, "it is empty");
	while (!entry.snapshot && entry.end < MIN(reader->size, longest + 1) &&
	       entry.damaged_lines < MOST_LINES_BEFORE_FIRST) {
		size_t damaged_before = entry.damaged_lines;

		entry.start = entry.end;
		entry.end = end_of_line(reader, entry.start,
					MIN(reader->size, entry.start + longest + 1));
		read_line(reader, &entry);
		if (entry.damaged_lines && !damaged_before)
			*error = reader->damage;
	}
	snapshot_release(entry.snapshot);
	return entry.snapshot != NULL;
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
