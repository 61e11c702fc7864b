#include "job.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>

#include "base/files.h"

#define MAX_ARGUMENTS 16

static const struct {
	char *program, *option, *value;
} commands[JOB_KIND_COUNT] = {
	[JOB_PLAIN] = { "gpu-job", "--queues", "2" },
	[JOB_ANY_THREAD] = { "habit-job", "--signals", "any" },
	[JOB_OTHER_THREAD] = { "habit-job", "--signals", "thread" },
	[JOB_SIGWAIT] = { "habit-job", "--signals", "sigwait" },
	[JOB_PYTHON] = { "python-job" },
};

void job_start_rank(struct round *round, struct rank *rank)
{
	const struct plan *plan = round->plan;
	char gpu[16];
	char *arguments[MAX_ARGUMENTS] = {
		commands[plan->job].program, "--name", round->name, "--gpus", gpu, "--progress",
		rank->progress_path
	};
	char **next = arguments;

	while (*next)
		next++;
	if (plan->churns || plan->checkpoints_at_exit)
		*next++ = plan->churns ? "--churn" : "--checkpoint";
	next[0] = commands[plan->job].option;
	next[1] = commands[plan->job].value;
	snprintf(gpu, sizeof(gpu), "%u", round->lane->gpu);
	snprintf(rank->progress_path, sizeof(rank->progress_path), "progress%d",
		 rank != round->ranks);
	snprintf(rank->marks_path, sizeof(rank->marks_path), "marks%d", rank != round->ranks);
	rank->process = node_start(arguments, rank->marks_path, ROUND_LOG);
	rank->id = node_identify(rank->process.pid);
	/* A churning job never sleeps, and the races that it provokes need it to be preempted. */
	if (plan->churns)
		setpriority(PRIO_PROCESS, (id_t)rank->process.pid, PRIO_MAX - 1);
	snprintf(rank->pid, sizeof(rank->pid), "%d", rank->process.pid);
}

unsigned job_count_marks(const struct rank *rank, char mark)
{
	char marks[4096];
	ssize_t size = files_read(AT_FDCWD, marks, sizeof(marks), "%s", rank->marks_path);
	unsigned count = 0;

	for (ssize_t i = 0; i < size; i++)
		count += marks[i] == mark;
	return count;
}
