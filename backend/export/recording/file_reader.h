/*
 * Reads a recording at any place. There is no index, so one of any size opens at once: lines are
 * in order of time, and can be bisected. Lines that are damaged or cut off are passed over.
 */
#ifndef EXPORT_RECORDING_FILE_READER_H
#define EXPORT_RECORDING_FILE_READER_H

#include "qos/snapshot.h"

struct file_reader {
	int fd;
	int64_t size;
	struct error damage; /* of the last line that was passed over */
};

/* One snapshot and where its line lies. */
struct recorded_line {
	const struct snapshot *snapshot; /* NULL if there is none; the caller releases it */
	int64_t start, end;
	size_t damaged_lines; /* passed over on the way */
};

/* Takes over @fd, also if it fails because that is no recording. */
bool file_reader_open(struct file_reader *reader, int fd, struct error *error);
void file_reader_close(struct file_reader *reader);

/* The nearest snapshot from, or before, the line that starts at @offset. */
struct recorded_line file_reader_next(struct file_reader *reader, int64_t offset);
struct recorded_line file_reader_previous(struct file_reader *reader, int64_t offset);

/* The start of the first line whose time is not before @time_ms; the size if there is none. */
int64_t file_reader_find_time(struct file_reader *reader, int64_t time_ms);

/*
 * The nearest snapshot from, or before, @offset that has an event other than a routine one. So
 * that keys are not kept waiting, it gives up on a long search with the snapshot that it reached.
 */
struct recorded_line file_reader_find_event(struct file_reader *reader, int64_t offset,
					    bool forward, bool *gave_up);

/* The start of the line before the one that starts at @offset; 0 for the first. */
int64_t file_reader_previous_offset(const struct file_reader *reader, int64_t offset);

#endif
