/*
 * Reads a recording, which has one JSON snapshot on each line, at any place, for player.c. There
 * is no index, so a file of any size opens at once: its lines are in order of time, and can be
 * bisected. Lines that are damaged or cut off are skipped.
 */
#ifndef EXPORT_RECORDING_FILE_READER_H
#define EXPORT_RECORDING_FILE_READER_H

#include "qos/snapshot.h"

struct file_reader {
	int fd;
	int64_t size;
	struct error damage; /* what was wrong with the last line that was skipped */
};

/* One snapshot and where its line lies. */
struct recorded_line {
	const struct snapshot *snapshot; /* NULL if there is none; the caller releases it */
	int64_t start, end;		 /* byte offsets; `end` is just past the newline */
	size_t damaged_lines;		 /* passed over on the way */
};

/* Takes over @fd, and closes it at once if the file is not a recording. */
bool file_reader_open(struct file_reader *reader, int fd, struct error *error);
void file_reader_close(struct file_reader *reader);

/* Returns the first snapshot at or after @offset, which must be the start of a line. */
struct recorded_line file_reader_next(struct file_reader *reader, int64_t offset);
/* Returns the last snapshot before @offset, which must be the start of a line. */
struct recorded_line file_reader_previous(struct file_reader *reader, int64_t offset);

/*
 * Returns the offset of the first line at or after @time_ms, or the file's size if there is none.
 */
int64_t file_reader_find_time(struct file_reader *reader, int64_t time_ms);

/*
 * Returns the nearest snapshot from @offset on, or before it, that has an event other than a
 * routine one. The console waits meanwhile, so a long search sets *@gave_up and returns the
 * snapshot that it has reached.
 */
struct recorded_line file_reader_find_event(struct file_reader *reader, int64_t offset,
					    bool forward, bool *gave_up);

/* Returns the offset of the line before the one that starts at @offset, or 0 if there is none. */
int64_t file_reader_previous_offset(const struct file_reader *reader, int64_t offset);

#endif
