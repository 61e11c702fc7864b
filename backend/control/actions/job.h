/* A job: one process, or all the ranks under its launcher. */
#ifndef CONTROL_ACTIONS_JOB_H
#define CONTROL_ACTIONS_JOB_H

#include "qos/settings.h"
#include "qos/snapshot.h"

struct job_title {
	char text[128];
};

bool job_includes(const struct process *job, const struct process *process);

/* "41207 python train.py and 3 more ranks". It has no arguments, which can hold secrets. */
struct job_title job_title(const struct process *process, size_t ranks);

bool job_has_connected_qps(const struct snapshot *snapshot, const struct process *job);

/* How long a manual hold on the job lasts. Refuses a --for that is past --max-hold. */
bool job_hold_limit(const struct snapshot *snapshot, const struct process *job,
		    const struct settings *settings, int64_t *limit_ns, struct error *error);

#endif
