/* SPDX-License-Identifier: MIT */
/* Numbers on the command lines of the rig's jobs. */
#ifndef GPU_JOB_NUMBER_H
#define GPU_JOB_NUMBER_H

#define EXIT_USAGE 2

/* An option's value from 0 to @max. Anything else ends the program. */
unsigned number(const char *text, unsigned long max);

#endif
