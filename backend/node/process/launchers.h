/*
 * Recognises the programs that start the ranks (processes) of a distributed job, such as torchrun,
 * mpirun and Slurm's slurmstepd. GPU processes with the same launcher are one job; job_links.h has
 * the other reasons. These are pure functions.
 */
#ifndef NODE_PROCESS_LAUNCHERS_H
#define NODE_PROCESS_LAUNCHERS_H

#include "qos/process.h"

#define LAUNCHERS_WORD_SIZE 64

/*
 * Stores the script or module that a Python command line runs, without its folder. Returns false
 * for any other command.
 */
bool launchers_python_script(const char *command, char script[LAUNCHERS_WORD_SIZE]);

/*
 * Returns the pid of the outermost launcher among the process and its ancestors, if there is one.
 * It is the outermost because srun may start several torchruns.
 */
struct opt_int launchers_find(const struct process *process);

#endif
