/*
 * What control needs to know about a job: its title for messages, whether it has RDMA peers, and
 * how long it may be held. A job is one process, or all the ranks of one program. A @job
 * argument is any one of its processes.
 */
#ifndef CONTROL_ACTIONS_JOB_H
#define CONTROL_ACTIONS_JOB_H

#include "qos/settings.h"
#include "qos/snapshot.h"
#include "qos/strbuf.h"

struct job_title {
	char text[128];
};

/*
 * Returns a title such as "41207 python train.py and 3 more ranks". It leaves out the arguments of
 * the command, which can hold secrets.
 */
struct job_title job_title(const struct process *process, size_t ranks);

/* Returns whether the job has more than one rank, on this node or on others. */
bool job_has_several_ranks(const struct snapshot *snapshot, const struct process *job);

/* Returns whether a rank has an RDMA queue pair whose peer would wait during a hold. */
bool job_has_connected_qps(const struct snapshot *snapshot, const struct process *job);

/*
 * Returns whether @other might be a rank of @job although it was not recognised as one: it has
 * queues and the same parent or label, and is not online.
 */
bool job_may_include(const struct process *job, const struct process *other);

/* Returns the warning that a hold on @job leaves @count such processes, from @first on, running. */
struct strbuf job_describe_left_running(const struct process *job, const struct process *first,
					size_t count);

/* Sets *@limit_ns to how long a manual hold lasts. It refuses a --for that exceeds --max-hold. */
bool job_hold_limit(const struct snapshot *snapshot, const struct process *job,
		    const struct settings *settings, int64_t *limit_ns, struct error *error);

#endif
