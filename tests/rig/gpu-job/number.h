/* SPDX-License-Identifier: MIT */
/* Parses the numbers on the command lines of the rig's jobs. */
#ifndef GPU_JOB_NUMBER_H
#define GPU_JOB_NUMBER_H

#define EXIT_USAGE 2

/* Parses an option's value, from 0 to @max. Anything else ends the program. */
unsigned parse_number(const char *text, unsigned long max);

#endif
