/*
 * Has the kernel count all PTRACE_SEIZE calls by their target. A holder traces for so short a
 * time that looking at TracerPid would miss one that seizes the wrong process.
 */
#ifndef SOAK_SEIZES_H
#define SOAK_SEIZES_H

#include <sys/types.h>

void seizes_start_counting(void);
/* Returns how often anyone has tried to seize that pid, whichever process had it. */
unsigned seizes_count(pid_t pid);

#endif
