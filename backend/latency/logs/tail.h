/*
 * Reads a log as `tail -F` does: it follows a file through rotation and truncation, a FIFO from
 * one writer to the next, or a pipe to its end. It deals in bytes; log_reader.c makes lines of
 * them.
 */
#ifndef LATENCY_LOGS_TAIL_H
#define LATENCY_LOGS_TAIL_H

#include <stddef.h>
#include <sys/stat.h>

#include "qos/error.h"

enum tail_kind {
	TAIL_FILE,
	TAIL_FIFO,
	TAIL_STREAM /* standard input, or a pipe without a name */
};

enum tail_event {
	TAIL_DATA,	/* bytes were read */
	TAIL_IDLE,	/* all that is there has been read */
	TAIL_BREAK,	/* a FIFO's writers have left */
	TAIL_RESTART,	/* another file follows */
	TAIL_TRUNCATED, /* this file follows again, from its start */
	TAIL_FAILED,	/* opening or reading failed, and may be tried again */
	TAIL_END,	/* a stream has ended for good */
};

/* Set `path`, set `fd` to -1, and zero the rest. */
struct tail {
	const char *path; /* "-" for standard input */
	int fd;		  /* -1 while it is not open */
	enum tail_kind kind;
	struct stat opened;
	off_t offset;
	/* If these no longer precede `offset`, the file was truncated and has grown again. */
	char last_bytes[64];
	size_t last_count;
};

/*
 * Opens the log if need be, and reads up to @size bytes. It sets *@count for TAIL_DATA, and @error
 * for TAIL_FAILED. It never waits for a writer, but a file system can make it hang.
 */
enum tail_event tail_read(struct tail *tail, char *bytes, size_t size, size_t *count,
			  struct error *error);

/*
 * Waits until there may be more to read, or @wakeup_fd is readable. After TAIL_FAILED, pass NULL
 * for @tail, whose descriptor might end the wait at once.
 */
void tail_wait(const struct tail *tail, int wakeup_fd);

void tail_close(struct tail *tail);

#endif
