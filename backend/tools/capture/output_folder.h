/* The folder being written. No symbolic link in it is followed, and no file is overwritten. */
#ifndef TOOLS_CAPTURE_OUTPUT_FOLDER_H
#define TOOLS_CAPTURE_OUTPUT_FOLDER_H

#include <sys/types.h>

#include "qos/error.h"

struct output_folder {
	int fd;
	uid_t uid; /* with whose rights it is written, and so whose it is */
	gid_t gid;
	bool is_owned_by_root;
	size_t files, bytes;
	struct error failure; /* the first; after it nothing more is written */
};

/* Takes a new or an empty folder. All that it creates is private. */
bool output_folder_open(struct output_folder *output, const char *folder, struct error *error);
void output_folder_close(struct output_folder *output);

/* Each takes a path as the node has it, makes the folders on the way, and keeps what is there. */
void output_folder_add_folder(struct output_folder *output, const char *path);
void output_folder_add_link(struct output_folder *output, const char *path, const char *target);
void output_folder_add_text(struct output_folder *output, const char *path, const char *text);
/* With all that @from_fd holds. */
void output_folder_add_file(struct output_folder *output, const char *path, int from_fd);

#endif
