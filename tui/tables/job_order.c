#include "tables/job_order.h"

#include <stdlib.h>

#include "qos/memory.h"
#include "qos/text.h"

/* Demand counts in steps, so that rows do not swap places over the noise in it. */
#define STEP_PERCENT 25
#define TOP_STEP (100 / STEP_PERCENT)

enum job_group {
	GROUP_FIRST_SERVICE,
	GROUP_RIVAL, /* it wants a GPU that an online job uses */
	GROUP_OTHER,
};

struct ranked_job {
	const struct process_row *row;
	enum job_group group;
	int step;
};

/*
 * A job that the operator holds has no demand, but must stay in sight. So must a stalled one,
 * but its demand, which is all or nothing, does not say how much it hurts.
 */
static int find_step(const struct process_row *row)
{
	const struct hold *hold = row->process->hold;
	double demand = MIN(MAX(row->demand_percent.value, 0), 100);
	int step = (int)(demand / STEP_PERCENT + 0.5);

	if (hold && !text_equal(hold->kind, "governor"))
		return TOP_STEP;
	/* Without root, or in an old recording, only the state says that a job wants the GPU. */
	if (!row->demand_percent.known && row->state == PROCESS_BUSY)
		return 1;
	return row->state == PROCESS_STALLED ? 1 : step;
}

static bool uses_any(const struct process_row *row, const bool *gpus)
{
	for (size_t i = 0; i < LIMIT_GPUS; i++)
		if (row->gpus[i] && gpus[i])
			return true;
	return false;
}

static int compare_jobs(const void *left, const void *right)
{
	const struct ranked_job *one = left, *other = right;

	if (one->group != other->group)
		return COMPARE(one->group, other->group);
	if (one->step != other->step)
		return COMPARE(other->step, one->step);
	return COMPARE(one->row->process->id.pid, other->row->process->id.pid);
}

/* Only one online job leads, because eight of them would push their rival off a small screen. */
static const struct process_row *find_services(const struct rows *rows, bool *online_gpus)
{
	const struct process_row *first = NULL;

	for_each(row, rows->items, rows->count) {
		if (row->job != row || row->role != ROLE_ONLINE)
			continue;
		for (size_t i = 0; i < LIMIT_GPUS; i++)
			online_gpus[i] |= row->gpus[i];
		first = first ? first : row;
	}
	return first;
}

const struct process_row **job_order_list(const struct rows *rows, size_t *count)
{
	bool online_gpus[LIMIT_GPUS] = { false };
	const struct process_row *first_service = find_services(rows, online_gpus);
	struct ranked_job *jobs = NULL;

	*count = 0;
	for_each(row, rows->items, rows->count) {
		if (row->job != row)
			continue;
		struct ranked_job *job = ARRAY_PUSH(jobs, *count);

		*job = (struct ranked_job){ row, GROUP_OTHER, find_step(row) };
		if (row == first_service)
			job->group = GROUP_FIRST_SERVICE;
		else if (row->role != ROLE_ONLINE && job->step && uses_any(row, online_gpus))
			job->group = GROUP_RIVAL;
	}
	array_sort(jobs, *count, sizeof(*jobs), compare_jobs);
	const struct process_row **order = memory_alloc(*count, sizeof(const struct process_row *));

	for (size_t i = 0; i < *count; i++)
		order[i] = jobs[i].row;
	free(jobs);
	return order;
}
