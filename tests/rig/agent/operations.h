// SPDX-License-Identifier: MIT
/*
 * The operations that the host can request from the agent. Each reads its arguments from the
 * request, in the order given beside it, and returns 0, or -1 with errno set.
 */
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
 * Starts a program. The arguments are its folder, uid, gid, stdin (empty for a pipe), stdout,
 * stderr, argv and environment. Once it has been executed, the reply is a handle, the pid, and the
 * pipe's descriptor or -1.
 */
int child_start(struct request *request, FILE *reply);
/*
 * Waits for a child. The arguments are its handle and a timeout in milliseconds. The reply is the
 * exit status, or minus the signal, or empty if the child still runs.
 */
int child_wait(struct request *request, FILE *reply);
int child_kill(struct request *request, FILE *reply); /* pid, signal */

/* Sets up the reaping of children. Call it before any other child_ function. */
void child_init(void);
/* Reaps children until the descriptor is readable. */
void child_reap_until_readable(int descriptor);

#endif
