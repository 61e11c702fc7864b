/*
 * Reads a recording at any place. There is no index, so one of any size opens at once: lines are
 * in order of time, and can be bisected. Lines that are damaged or cut off are passed over.
 */
#ifndef EXPORT_RECORDING_FILE_READER_H
#define EXPORT_RECORDING_FILE_READER_H

#include "qos/snapshot.h"

struct tape {
	int fd;
	int64_t size;
	struct error damage; /* of the last line that was passed over */
};

/* One snapshot and where its line lies. */
struct frame {
	const struct snapshot *snapshot; /* NULL if there is none; the caller releases it */
	int64_t start, end;
	size_t damaged_lines; /* passed over on the way */
};

/* Takes over @fd, also if it fails because that is no recording. */
bool tape_open(struct tape *tape, int fd, struct error *error);
void tape_close(struct tape *tape);

/* The nearest snapshot from, or before, the line that starts at @offset. */
struct frame tape_from(struct tape *tape, int64_t offset);
struct frame tape_before(struct tape *tape, int64_t offset);

/* The start of the first line whose time is not before @time_ms; the size if there is none. */
int64_t tape_find(struct tape *tape, int64_t time_ms);

/*
 * The nearest snapshot from, or before, @offset that has an event other than a routine one. So
 * that keys are not kept waiting, it gives up on a long search with the snapshot that it reached.
 */
struct frame tape_find_news(struct tape *tape, int64_t offset, bool forward, bool *gave_up);

/* The start of the line before the one that starts at @offset; 0 for the first. */
int64_t tape_back(const struct tape *tape, int64_t offset);

#endif
