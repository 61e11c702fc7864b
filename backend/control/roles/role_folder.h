/*
 * The files that roles keep in the control folder in /run. Each belongs to one process, is named
 * "PID-START_TIME.SUFFIX", and counts only while that process lives.
 */
#ifndef CONTROL_ROLES_ROLE_FOLDER_H
#define CONTROL_ROLES_ROLE_FOLDER_H

#include "qos/error.h"
#include "qos/process_id.h"

#define ROLE_FILE_NAME_SIZE 64

/* Returns a descriptor or -1. It refuses, with EPERM, a folder that someone else could write to. */
int role_folder_open(int root_fd, bool create);
/* Describes errno as a failure to @verb roles, and returns false. */
bool role_folder_set_error(struct error *error, const char *verb);

char *role_folder_format_name(struct process_id owner, const char *suffix,
			      char name[ROLE_FILE_NAME_SIZE]);
/* Returns whether @name is that of a file with @suffix, and sets *@owner. */
bool role_folder_parse_name(const char *name, const char *suffix, struct process_id *owner);

/* Replaces a file in one step, so that no reader sees half of it. A failure sets errno. */
bool role_folder_replace_file(int folder_fd, struct process_id writer, const char *name,
			      const char *text);

/* In doubt, as when descriptors have run out, the owner counts as alive, so its file protects. */
bool role_folder_owner_has_exited(int root_fd, struct process_id owner);

#endif
