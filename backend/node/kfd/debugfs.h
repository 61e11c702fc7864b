/* One of KFD's dumps. They are opened by name only: writing to a neighbour hangs the GPU. */
#ifndef NODE_KFD_DEBUGFS_H
#define NODE_KFD_DEBUGFS_H

#include "node/kfd/kfd_reader.h"

#define KFD_DEBUGFS "sys/kernel/debug/kfd"

struct debugfs_file {
	const char *name;
	int root_fd; /* its own copy */
	bool is_live;
	int fd;
	bool is_kernels; /* not a copy, which can be so under --root too */
};

void debugfs_init(struct debugfs_file *file, const char *name,
		  const struct source_context *context);
void debugfs_close(struct debugfs_file *file);

/* Does nothing if it is open. On failure, @outcome says why. */
bool debugfs_open(struct debugfs_file *file, struct read_status *outcome);

/* Opens it if need be, feeds all of it to a parser that has just begun, and ends that. */
void debugfs_read(struct debugfs_file *file, struct hexdump *dump, struct read_status *outcome);

#endif
