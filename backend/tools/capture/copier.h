/* Copies the kernel's small files into a tree, and keeps the list of what is missing from it. */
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
/* Fails if something could not be written. */
bool copier_close(struct capture_copier *copier, struct error *error);

PRINTF_LIKE(2) void copier_note_missing(struct capture_copier *copier, const char *format, ...);

/* Calls @visit for each path that fits the pattern: a glob, with braces. */
typedef void copier_visitor(struct capture_copier *copier, const char *path);
PRINTF_LIKE(3)
void copier_for_each_match(struct capture_copier *copier, copier_visitor *visit, const char *format,
			   ...);

/* A visitor. A file that has gone, or that has no value on this hardware, is no gap. */
void copier_copy_file(struct capture_copier *copier, const char *path);

/* One of the files in KFD's debugfs folder. */
void copier_copy_debugfs_file(struct capture_copier *copier, const char *name);

#endif
