/*
 * The "work" thread, which samples the queues of every process between refreshes. It holds its lock
 * only while it counts, never while it reads. A thread that a job keeps blocked in a read is left
 * behind and replaced, so that the job loses its own figures and no other's.
 *
 * One thread owns a sampler and makes all the calls below. None of them waits for a read.
 */
#ifndef NODE_WORK_SAMPLER_H
#define NODE_WORK_SAMPLER_H

#include "node/work/work_process.h"

/* It keeps its own copy of @root_fd, and starts its thread when there is first something to read.
 */
struct work_sampler *work_sampler_new(int root_fd);
void work_sampler_free(struct work_sampler *sampler);

/*
 * Says which processes there are, sorted by pid. If one has become watched, this waits up to
 * @timeout_ns for its first samples.
 */
void work_sampler_follow(struct work_sampler *sampler, const struct process_plan *plans,
			 size_t count, int64_t timeout_ns);

/* From now on the sums start again and cover all the time that follows, not only ten seconds. */
void work_sampler_keep_everything(struct work_sampler *sampler);

/*
 * @process has the queues of its last plan, in that order. @parts is for window_total(). @problem
 * is "cause; fix" if the process cannot be read at present, and else NULL.
 */
typedef void work_visitor(void *context, const struct work_process *process, size_t parts,
			  const char *problem);

/* Calls @visit for each process, under the sampler's lock, and then moves the window on. */
void work_sampler_report(struct work_sampler *sampler, work_visitor *visit, void *context);

#endif
