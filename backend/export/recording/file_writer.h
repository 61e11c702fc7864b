/* A recording that is being written: private, locked, and moved aside when it is full. */
#ifndef EXPORT_RECORDING_FILE_WRITER_H
#define EXPORT_RECORDING_FILE_WRITER_H

#include <stddef.h>
#include <stdint.h>

#include "qos/error.h"

/* Set the first two members, and fd to -1. */
struct file_writer {
	char *path;
	int64_t limit_bytes; /* 0 for none */
	int fd;
	int64_t size;
	bool is_taken; /* another program records to it, so opening failed */
	bool ends_mid_line;
};

bool file_writer_open(struct file_writer *output, struct error *error);
/* Opens the file if need be. After a failure the next line still starts on a line of its own. */
bool file_writer_append(struct file_writer *output, const char *line, struct error *error);

#endif
