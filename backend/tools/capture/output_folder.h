/*
 * Writes the folder of a capture. We run as root in a place that a user chose, so no symbolic link
 * in it is followed, no file is overwritten, and under sudo it is written with that user's rights
 * where possible. All that is created is private to its owner.
 */
#ifndef TOOLS_CAPTURE_OUTPUT_FOLDER_H
#define TOOLS_CAPTURE_OUTPUT_FOLDER_H

#include <sys/types.h>

#include "qos/error.h"

struct output_folder {
	int fd;
	uid_t uid; /* the user with whose rights we write, who therefore owns the files */
	gid_t gid;
	bool is_owned_by_root; /* the user who ran sudo may not write there, so root does */
	size_t files, bytes;
	struct error failure; /* the first write error; nothing is written after it */
};

/* Creates @folder, or accepts it if it exists, is empty and belongs to the user. */
bool output_folder_open(struct output_folder *output, const char *folder, struct error *error);
void output_folder_close(struct output_folder *output);

/*
 * Each of the output_folder_add_*() functions takes the path that the file has on the node, and
 * creates the folders on the way. It does nothing if the path exists already. An error is kept in
 * `failure`.
 */
void output_folder_add_folder(struct output_folder *output, const char *path);
void output_folder_add_link(struct output_folder *output, const char *path, const char *target);
/* Writes @text and a newline. */
void output_folder_add_text(struct output_folder *output, const char *path, const char *text);
/* Writes the rest of @from_fd. */
void output_folder_add_file(struct output_folder *output, const char *path, int from_fd);

#endif
