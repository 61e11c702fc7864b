/* Follows a file through rotation, a FIFO through its writers, or a pipe to its end. */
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
	TAIL_DATA,
	TAIL_IDLE,	/* all that is there has been read */
	TAIL_BREAK,	/* a FIFO's writers have left */
	TAIL_RESTART,	/* another file follows */
	TAIL_TRUNCATED, /* this file follows again, from its start */
	TAIL_FAILED,	/* worth another try */
	TAIL_END,
};

/* Set the first two members, and zero the rest. */
struct tail {
	const char *path; /* "-" for standard input */
	int fd;		  /* -1 */
	enum tail_kind kind;
	struct stat opened;
	off_t offset;
	char last_bytes[64]; /* tell a file that was cut and has grown again */
	size_t last_count;
};

/* Waits for no writer, but a file system can make it hang. */
enum tail_event tail_read(struct tail *tail, char *bytes, size_t size, size_t *count,
			  struct error *error);

/* Until there may be more to read, or @bell_fd is readable. After a failure, pass no @tail. */
void tail_wait(const struct tail *tail, int bell_fd);

void tail_close(struct tail *tail);

#endif
