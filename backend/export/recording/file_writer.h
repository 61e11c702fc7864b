/*
 * Appends lines to a recording or a history. The file is private to its owner and locked against a
 * second recorder, and it is renamed to PATH.1 when it is full. Writing can block, so its users
 * do it on a worker.
 */
#ifndef EXPORT_RECORDING_FILE_WRITER_H
#define EXPORT_RECORDING_FILE_WRITER_H

#include <stddef.h>
#include <stdint.h>

#include "qos/error.h"

/* Set the first four members, set `fd` to -1, and zero the rest. */
struct file_writer {
	char *path;
	const char *noun;	/* what the file is, for messages: "recording" */
	const char *line_start; /* how such a file starts */
	int64_t limit_bytes;	/* 0 for none */
	int fd;
	int64_t size;
	bool is_taken;	    /* another program records to it, so opening failed */
	bool ends_mid_line; /* the last write was cut short */
	size_t cut_bytes;   /* how much of that line was written */
};

/* Opens or creates the file. It refuses anything but an empty file or one of our own. */
bool file_writer_open(struct file_writer *writer, struct error *error);
/* Opens the file if need be. After a failure the next line still starts on a line of its own. */
bool file_writer_append(struct file_writer *writer, const char *line, struct error *error);
/* After a failed append, removes what was written of that line. */
void file_writer_remove_cut_line(struct file_writer *writer);

#endif
