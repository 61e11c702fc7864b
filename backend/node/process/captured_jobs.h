/*
 * The file in which a capture notes each process's job and rank. A capture leaves out environments
 * and command lines, which can hold secrets, so the evidence for them is not there. The file has
 * one line: the format's version 1, then launcher_pid, rank and world_size, each -1 if it is
 * unknown.
 */
#ifndef NODE_PROCESS_CAPTURED_JOBS_H
#define NODE_PROCESS_CAPTURED_JOBS_H

#include "node/process/job_links.h"

#define CAPTURED_JOB_PATH "proc/%d/captured_job"
#define CAPTURED_JOB_SIZE 80

/* Writes the file's line for @process into @text, and returns @text. */
const char *captured_jobs_format(const struct process *process, char text[CAPTURED_JOB_SIZE]);

/* Adds what the file of @process says to its @links. A missing or damaged file adds nothing. */
void captured_jobs_read(int root_fd, struct arena *arena, const struct process *process,
			struct job_links *links);

#endif
