/*
 * Opens and reads one of KFD's debugfs files (mqds, rls or hqds), on the node or in a captured
 * tree, and explains a failure to the user. The files are opened by name only, because writing to
 * another file of that folder hangs the GPU. Opening and reading can block, so they belong on a
 * worker.
 */
#ifndef NODE_KFD_DEBUGFS_H
#define NODE_KFD_DEBUGFS_H

#include "node/kfd/kfd_reader.h"

#define KFD_DEBUGFS "sys/kernel/debug/kfd"

struct debugfs_file {
	const char *name;
	/* This is a private duplicate, since a blocked read may outlive the source. */
	int root_fd;
	bool is_live;
	/* This is -1 while the file is closed. */
	int fd;
	/* Whether it is the kernel's own file rather than a copy. --root can lead to that too. */
	bool is_kernels;
};

/* Prepares @file without opening it. @name must outlive it. */
void debugfs_init(struct debugfs_file *file, const char *name,
		  const struct source_context *context);
/*
 * Duplicates @root_fd again if that failed before, as it does while descriptors are short. An owner
 * that reads more than once calls this before each read, on the thread that owns @root_fd.
 */
void debugfs_ensure_root(struct debugfs_file *file, int root_fd);
void debugfs_close(struct debugfs_file *file);

/* Opens the file, unless it is open. On failure, @status says why. */
bool debugfs_open(struct debugfs_file *file, struct read_status *status);

/*
 * Opens the file if need be, feeds all of it to a parser that has just begun, and ends the parser.
 * @status says whether anything was read, and what was wrong.
 */
void debugfs_read(struct debugfs_file *file, struct hexdump *dump, struct read_status *status);

#endif
