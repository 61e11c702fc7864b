/*
 * Gives a program gpu-job's busy queues and none of its signal handling. habit-job links this, and
 * python-job loads it as a shared library. Every failure ends the program.
 */
#ifndef JOBS_JOB_QUEUES_H
#define JOBS_JOB_QUEUES_H

/* Creates queues on one GPU, and a thread that keeps them full and writes @progress_path. */
void job_queues_start(unsigned gpu_index, const char *progress_path);
/* Returns once the GPU has run a packet that this call submits, as a checkpoint's copy would. */
void job_queues_run_packet(void);
/* Destroys the queues and disables the runtime, as ROCr does at exit. */
void job_queues_stop(void);

#endif
