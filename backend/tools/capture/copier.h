/* Copies the kernel's small files into a tree, and keeps the list of what is missing from it. */
#ifndef TOOLS_CAPTURE_COPIER_H
#define TOOLS_CAPTURE_COPIER_H

#include "qos/capture.h"
#include "tools/capture/output_folder.h"

struct copier {
	const struct capture_request *request;
	struct tree tree;
	int gaps_fd;
	size_t gaps;
};

bool copier_open(struct copier *copier, const struct capture_request *request, struct error *error);
/* Fails if something could not be written. */
bool copier_close(struct copier *copier, struct error *error);

PRINTF_LIKE(2) void copier_note_gap(struct copier *copier, const char *format, ...);

/* Calls @visit for each path that fits the pattern: a glob, with braces. */
typedef void copier_visitor(struct copier *copier, const char *path);
PRINTF_LIKE(3)
void copier_each(struct copier *copier, copier_visitor *visit, const char *format, ...);

/* A visitor. A file that has gone, or that has no value on this hardware, is no gap. */
void copier_copy(struct copier *copier, const char *path);

/* One of the files in KFD's debugfs folder. */
void copier_copy_dump(struct copier *copier, const char *name);

#endif
