/*
 * Sends `governor on|off|status TARGET` to the governor, as one request for each job. The match is
 * tried here, so that no regex runs in the governor's program. qos/targets.h declares the function.
 */
#include <stdlib.h>

#include "monitor/sample_once.h"
#include "qos/targets.h"
#include "snapshot/draft.h"
#include "snapshot/schema.h"
#include "tools/targets/target.h"

/* Replaces the status in @merged with @reply's, but keeps the jobs of the earlier replies. */
static void merge_reply(struct snapshot *merged, const struct snapshot *reply)
{
	struct governor_status *status = arena_alloc(merged->arena, sizeof(*status));
	struct governor_status *earlier = merged->governor;

	schema_copy(&governor_schema, merged->arena, status, reply->governor);
	merged->governor = status;
	if (!earlier)
		return;
	for_each(job, status->jobs, status->job_count)
		*ARENA_PUSH(merged->arena, earlier->jobs, earlier->job_count) = *job;
	status->jobs = earlier->jobs;
	status->job_count = earlier->job_count;
}

static const struct snapshot *run_for_jobs(const struct settings *settings, enum admin_verb verb,
					   const struct found_jobs *jobs, struct error *error)
{
	struct snapshot *merged = draft_new();

	for_each(job, jobs->items, jobs->count) {
		const struct snapshot *reply =
			admin_client_run_command(settings, verb, (*job)->id.pid, error);

		/* A governor that does not answer would cost its timeout for every job. */
		if (!reply && error->status != STATUS_REFUSED)
			break;
		if (reply)
			merge_reply(merged, reply);
		snapshot_release(reply);
	}
	if (!merged->governor) {
		snapshot_release(merged);
		return NULL;
	}
	/* A refusal promises that nothing was touched. */
	if (error->status)
		error->status = STATUS_FAILED;
	return merged;
}

static const struct snapshot *run_for_match(const struct settings *settings, enum admin_verb verb,
					    const struct target *target, struct error *error)
{
	const struct snapshot *node = sample_once(settings, MONITOR_ACT, 0, error), *reply = NULL;
	struct found_jobs jobs = { 0 };

	if (node && target_find_jobs(target, node, &jobs, error))
		reply = run_for_jobs(settings, verb, &jobs, error);
	free(jobs.items);
	snapshot_release(node);
	return reply;
}

const struct snapshot *targets_run_governor_command(const struct settings *settings,
						    enum admin_verb verb, const char *text,
						    struct error *error)
{
	struct target target = { 0 };

	if (text && !target_parse(&target, text, settings, error))
		return NULL;
	const struct snapshot *reply =
		target.match ? run_for_match(settings, verb, &target, error)
			     : admin_client_run_command(settings, verb, target.id.pid, error);

	target_release(&target);
	return reply;
}
