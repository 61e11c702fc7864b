/* SPDX-License-Identifier: MIT */
/* What a job can do to its tracer, each on a real-time signal. See options.c. */
#ifndef GPU_JOB_ANTICS_H
#define GPU_JOB_ANTICS_H

/* Before any thread starts, so that none of them takes these signals. */
void antics_prepare(void);
/* From now on the calling thread takes them at any time, also inside the driver. */
void antics_allow(void);

#endif
