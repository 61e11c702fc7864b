// SPDX-License-Identifier: MIT
/* What the host can ask for. Each returns 0, or -1 with errno set. */
#ifndef OPERATIONS_H
#define OPERATIONS_H

#include <stdio.h>

#include "message.h"

int file_read(struct request *request, FILE *reply);   /* path, offset, size or -1 */
int file_write(struct request *request, FILE *reply);  /* path, append, mode, bytes */
int file_list(struct request *request, FILE *reply);   /* path; replies NUL-ended names */
int file_link(struct request *request, FILE *reply);   /* path; replies its target */
int file_exists(struct request *request, FILE *reply); /* path */
int file_mkdir(struct request *request, FILE *reply);  /* path, mode */
int file_close(struct request *request, FILE *reply);  /* descriptor */

/*
 * Folder, uid, gid, stdin (empty for a pipe), stdout, stderr, arguments, environment.
 * Replies, once the program has been executed, with a handle, the pid and the pipe or -1.
 */
int child_start(struct request *request, FILE *reply);
/* Handle, milliseconds; replies the exit status or minus the signal, or nothing. */
int child_wait(struct request *request, FILE *reply);
int child_kill(struct request *request, FILE *reply); /* pid, signal */

void child_init(void);
/* Reaps children until the descriptor is readable. */
void child_reap_until_readable(int descriptor);

#endif
