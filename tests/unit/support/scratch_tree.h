/* A temporary folder that stands in for "/". The fuzz targets use it too, so it needs no cmocka. */
#ifndef SUPPORT_SCRATCH_TREE_H
#define SUPPORT_SCRATCH_TREE_H

#include "qos/process_id.h"

/* There is one at a time. Returns its descriptor. A failure of any of these ends the program. */
int scratch_tree_open(void);
void scratch_tree_close(void);
const char *scratch_tree_path(void);

/* These make the folders on the way, with mode 0700. An existing file keeps its inode. */
void scratch_tree_write(const char *path, const char *text);
void scratch_tree_link(const char *path, const char *target);
/* One of root's, in proc/. */
void scratch_tree_add_process(struct process_id id, pid_t parent, const char *name,
			      const char *command, const char *cgroup);

/* A file, or a folder with all that it holds. */
void scratch_tree_remove(const char *path);

#endif
