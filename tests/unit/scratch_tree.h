/* A temporary folder that stands in for "/". */
#ifndef SCRATCH_TREE_H
#define SCRATCH_TREE_H

#include "qos/process_id.h"

/* There is one at a time. Returns its descriptor. */
int scratch_tree_open(void);
void scratch_tree_remove(void);

/* Makes the folders on the way, with mode 0700. */
void scratch_tree_write(const char *path, const char *text);
/* One of root's, in proc/. */
void scratch_tree_add_process(struct process_id id, pid_t parent, const char *name,
			      const char *command, const char *cgroup);

#endif
