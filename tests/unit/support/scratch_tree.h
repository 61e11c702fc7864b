/*
 * A temporary folder that stands in for "/", into which a test writes the /proc and /sys files that
 * the code should find. A failure of any function ends the program. The fuzz targets use this too,
 * so it does not depend on cmocka.
 */
#ifndef SUPPORT_SCRATCH_TREE_H
#define SUPPORT_SCRATCH_TREE_H

#include "qos/process_id.h"

/* Creates the folder and returns its descriptor. Only one can exist at a time. */
int scratch_tree_open(void);
void scratch_tree_close(void);
const char *scratch_tree_path(void);

/* These make the folders on the way, with mode 0700. An existing file keeps its inode. */
void scratch_tree_write(const char *path, const char *text);
void scratch_tree_link(const char *path, const char *target);
/* Writes the files in proc/ of a process that belongs to root. */
void scratch_tree_add_process(struct process_id id, pid_t parent, const char *name,
			      const char *command, const char *cgroup);

/* Removes a file, or a folder with all that it holds. */
void scratch_tree_remove(const char *path);

#endif
