/* SPDX-License-Identifier: MIT */
/*
 * Makes gpu-job do things that its tracer (the holder) must cope with: fork, exec, end its main
 * thread and crash. A test triggers each with a real-time signal; see the usage in options.c.
 */
#ifndef GPU_JOB_SIGNAL_ACTIONS_H
#define GPU_JOB_SIGNAL_ACTIONS_H

/* Installs the handlers and blocks the signals. Call it before any other thread starts. */
void signal_actions_install(void);
/* Lets the calling thread handle the signals at any time, even while it is inside the driver. */
void signal_actions_unblock(void);

#endif
