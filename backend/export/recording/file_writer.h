/* A recording that is being written: private, locked, and moved aside when it is full. */
#ifndef EXPORT_RECORDING_FILE_WRITER_H
#define EXPORT_RECORDING_FILE_WRITER_H

#include <stddef.h>
#include <stdint.h>

#include "qos/error.h"

/* Set the first two members, and fd to -1. */
struct reel {
	char *path;
	int64_t limit_bytes; /* 0 for none */
	int fd;
	int64_t size;
	bool is_taken; /* another program records to it, so opening failed */
	bool ends_mid_line;
};

bool reel_open(struct reel *reel, struct error *error);
/* Opens the file if need be. After a failure the next line still starts on a line of its own. */
bool reel_append(struct reel *reel, const char *line, struct error *error);

#endif
