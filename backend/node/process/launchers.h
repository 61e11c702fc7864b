/* Which processes are the ranks of one job. */
#ifndef NODE_PROCESS_LAUNCHERS_H
#define NODE_PROCESS_LAUNCHERS_H

#include "qos/process.h"

#define LAUNCHERS_WORD_SIZE 64

/* The script or module that a Python command line runs, without its folder. */
bool launchers_python_script(const char *command, char script[LAUNCHERS_WORD_SIZE]);

/* The outermost launcher among the process and its ancestors: srun may start several torchruns. */
struct opt_int launchers_find(const struct process *process);

#endif
