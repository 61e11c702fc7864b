/*
 * Saves the processes for which the governor is turned off, so that the next governor leaves them
 * alone too. Only the program that has the governor lock uses the file, and never on its control
 * thread. The file is text:
 *
 *	gputop-qos-off 1		the format's version
 *	boot BOOT_ID			start times count from a boot, so they hold only for that
 *one PID START_TIME WHO		once for each process
 *
 * Each @root_fd is "/", or a tree that stands in for it.
 */
#ifndef CONTROL_ADMIN_EXCLUSION_FILE_H
#define CONTROL_ADMIN_EXCLUSION_FILE_H

#include "control/governor/exclusions.h"
#include "qos/error.h"

enum exclusion_file_result {
	EXCLUSION_FILE_READ,	 /* also if there is no file, or one from another boot */
	EXCLUSION_FILE_RETRY,	 /* descriptors or memory ran out */
	EXCLUSION_FILE_UNUSABLE, /* @list has the lines that could be understood */
};

/* Adds the file's processes to @list. It sets @error unless it returns EXCLUSION_FILE_READ. */
enum exclusion_file_result exclusion_file_read(int root_fd, struct exclusions *list,
					       struct error *error);
/* Replaces the file in one step. An empty @list removes it, which works on a full disk too. */
bool exclusion_file_write(int root_fd, const struct exclusions *list, struct error *error);
bool exclusion_file_exists(int root_fd);

#endif
