/* Adds up how long each job and each user was held, and by whom; see totals.h. */
#include <search.h>
#include <string.h>

#include "qos/limits.h"
#include "qos/text.h"
#include "tools/report/totals.h"

static int compare_texts(const char *one, const char *other)
{
	return one && other ? strcmp(one, other) : COMPARE(one != NULL, other != NULL);
}

static int compare_user_and_label(const void *one, const void *other)
{
	const struct report_job *first = one, *second = other;
	int order = compare_texts(first->user, second->user);

	return order ? order : compare_texts(first->job, second->job);
}

static struct report_job *find_or_add_job(struct report_totals *totals,
					  const struct summary_job *wanted)
{
	static const struct summary_job others = { .job = REPORT_OTHERS, .user = REPORT_OTHERS };
	struct report_job key = { .job = wanted->job, .user = wanted->user };
	void *const *found = tfind(&key, &totals->job_tree, compare_user_and_label);

	if (found)
		return *found;
	if (totals->job_count >= LIMIT_REPORT_ROWS && wanted != &others)
		return find_or_add_job(totals, &others);
	struct report_job *added = arena_alloc(&totals->arena, sizeof(*added));

	*added = (struct report_job){
		.job = arena_text(&totals->arena, wanted->job),
		.user = arena_text(&totals->arena, wanted->user),
		.name = arena_text(&totals->arena, wanted->name),
		.pid = wanted->pid,
		.held_seconds = known_real(0),
	};
	memory_require(tsearch(added, &totals->job_tree, compare_user_and_label));
	*ARENA_PUSH(&totals->arena, totals->jobs, totals->job_count) = added;
	return added;
}

static struct report_hold *find_or_add_hold(struct arena *arena, struct report_job *job,
					    const struct summary_hold *wanted)
{
	for_each(hold, job->holds, job->hold_count)
		if (text_equal(hold->by, wanted->by) && text_equal(hold->kind, wanted->kind))
			return hold;
	if (job->hold_count > LIMIT_REPORT_DETAILS)
		return &job->holds[LIMIT_REPORT_DETAILS];
	struct report_hold *added = ARENA_PUSH(arena, job->holds, job->hold_count);

	if (job->hold_count > LIMIT_REPORT_DETAILS) {
		added->by = REPORT_OTHERS;
	} else {
		added->by = arena_text(arena, wanted->by);
		added->kind = arena_text(arena, wanted->kind);
	}
	return added;
}

void job_totals_add(struct report_totals *totals, const struct summary *summary, double share)
{
	for_each(more, summary->jobs, summary->job_count) {
		struct report_job *job = find_or_add_job(totals, more);

		totals_add_ms(&job->governed_seconds, share * (double)more->governed_ms);
		for_each(hold, more->holds, more->hold_count) {
			double held_ms = share * (double)hold->held_ms;

			totals_add_ms(&job->held_seconds, held_ms);
			totals_add_ms(&find_or_add_hold(&totals->arena, job, hold)->held_seconds,
				      held_ms);
		}
	}
}

static int compare_jobs_by_held_time(const void *one, const void *other)
{
	int order = COMPARE(((const struct report_job *)other)->held_seconds.value,
			    ((const struct report_job *)one)->held_seconds.value);

	return order ? order : compare_user_and_label(one, other);
}

static int compare_users_by_held_time(const void *one, const void *other)
{
	const struct report_user *first = one, *second = other;
	int order = COMPARE(second->held_seconds.value, first->held_seconds.value);

	return order ? order : compare_texts(first->user, second->user);
}

/* The jobs must be sorted by user. */
static void add_up_users(struct arena *arena, struct report *report)
{
	struct report_user *user = NULL;

	for_each(job, report->jobs, report->job_count) {
		if (!user || !text_equal(user->user, job->user))
			user = ARENA_PUSH(arena, report->users, report->user_count);
		user->user = job->user;
		user->jobs++;
		user->held_seconds = known_real(user->held_seconds.value + job->held_seconds.value);
		user->governed_seconds =
			known_real(user->governed_seconds.value + job->governed_seconds.value);
	}
}

void job_totals_finish(struct report_totals *totals)
{
	struct report *report = &totals->report;

	totals_clear_tree(&totals->job_tree);
	report->job_count = totals->job_count;
	report->jobs = arena_array(&totals->arena, report->job_count, sizeof(struct report_job));
	for (size_t i = 0; i < report->job_count; i++)
		report->jobs[i] = *totals->jobs[i];
	array_sort(report->jobs, report->job_count, sizeof(struct report_job),
		   compare_user_and_label);
	add_up_users(&totals->arena, report);
	array_sort(report->jobs, report->job_count, sizeof(struct report_job),
		   compare_jobs_by_held_time);
	array_sort(report->users, report->user_count, sizeof(struct report_user),
		   compare_users_by_held_time);
}
