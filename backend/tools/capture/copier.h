/*
 * Copies the kernel's files into a capture's folder. Each file that cannot be read is reported to
 * the operator, and listed in the capture's missing.txt. Use it on one thread only.
 */
#ifndef TOOLS_CAPTURE_COPIER_H
#define TOOLS_CAPTURE_COPIER_H

#include <stdio.h>

#include "qos/capture.h"
#include "tools/capture/output_folder.h"

struct capture_copier {
	const struct capture_request *request;
	struct output_folder output;
	FILE *notes; /* collects the lines of missing.txt in notes_text */
	char *notes_text;
	size_t notes_length;
	size_t missing_count;
};

bool copier_open(struct capture_copier *copier, const struct capture_request *request,
		 struct error *error);
/* Writes missing.txt if anything is missing. It fails if any file could not be written. */
bool copier_close(struct capture_copier *copier, struct error *error);

/* Warns that something is left out, and adds the line to missing.txt. */
PRINTF_LIKE(2) void copier_note_missing(struct capture_copier *copier, const char *format, ...);

/*
 * Calls @visit for each path that matches a glob pattern, which may have braces. A folder that
 * cannot be listed is noted as missing.
 */
typedef void copier_visitor(struct capture_copier *copier, const char *path);
PRINTF_LIKE(3)
void copier_for_each_match(struct capture_copier *copier, copier_visitor *visit, const char *format,
			   ...);

/*
 * Copies one small file. A file that has gone, or has no value on this hardware, is skipped without
 * a note. This is a copier_visitor.
 */
void copier_copy_file(struct capture_copier *copier, const char *path);

/* Copies one of the files in KFD's debugfs folder; see debugfs_copy.h. */
void copier_copy_debugfs_file(struct capture_copier *copier, const char *name);

#endif
