/* The folder being written. No symbolic link in it is followed, and no file is overwritten. */
#ifndef TOOLS_CAPTURE_OUTPUT_FOLDER_H
#define TOOLS_CAPTURE_OUTPUT_FOLDER_H

#include <sys/types.h>

#include "qos/error.h"

struct tree {
	int fd;
	uid_t uid; /* with whose rights it is written, and so whose it is */
	gid_t gid;
	bool stays_roots;
	size_t files, bytes;
	struct error failure; /* the first; after it nothing more is written */
};

/* Takes a new or an empty folder. All that it creates is private. */
bool tree_open(struct tree *tree, const char *folder, struct error *error);
void tree_close(struct tree *tree);

/* Each takes a path as the node has it, makes the folders on the way, and keeps what is there. */
void tree_add_folder(struct tree *tree, const char *path);
void tree_add_link(struct tree *tree, const char *path, const char *target);
void tree_add_text(struct tree *tree, const char *path, const char *text);
/* With all that @from_fd holds. */
void tree_add_file(struct tree *tree, const char *path, int from_fd);

#endif
