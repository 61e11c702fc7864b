#include "export/history/summary.h"

#include "qos/clock.h"

/* No line that we write covers more, and the limit keeps the sums of a report from overflowing. */
#define LONGEST_MS (MS_PER_S * 24 * 3600)

static const struct schema_field objective_fields[] = {
	FIELD(struct summary_objective, source),
	FIELD_WORD(struct summary_objective, metric, metric_names),
	FIELD(struct summary_objective, objective),
	FIELD(struct summary_objective, requests),
	FIELD(struct summary_objective, within),
	FIELD(struct summary_objective, worst_ms),
};
static const struct schema objective_schema = SCHEMA(struct summary_objective, objective_fields);

static const struct schema_field service_fields[] = {
	FIELD(struct summary_service, name),
	FIELD(struct summary_service, measured_ms),
	FIELD(struct summary_service, missed_ms),
	FIELD(struct summary_service, missed_from_ms),
	FIELD(struct summary_service, missed_to_ms),
	FIELD_ARRAY(FIELD_LIST, struct summary_service, objectives, objective_count,
		    objective_schema),
};
static const struct schema service_summary_schema = SCHEMA(struct summary_service, service_fields);

static const struct schema_field hold_fields[] = {
	FIELD(struct summary_hold, by),
	FIELD(struct summary_hold, kind),
	FIELD(struct summary_hold, held_ms),
};
static const struct schema summary_hold_schema = SCHEMA(struct summary_hold, hold_fields);

static const struct schema_field job_fields[] = {
	FIELD(struct summary_job, job),
	FIELD(struct summary_job, user),
	FIELD(struct summary_job, name),
	FIELD(struct summary_job, pid),
	FIELD(struct summary_job, governed_ms),
	FIELD_ARRAY(FIELD_LIST, struct summary_job, holds, hold_count, summary_hold_schema),
};
static const struct schema job_schema = SCHEMA(struct summary_job, job_fields);

static const struct schema_field summary_fields[] = {
	FIELD(struct summary, history),
	FIELD_AS(FIELD_TIME, "time", struct summary, time_ms),
	FIELD(struct summary, duration_ms),
	FIELD(struct summary, host),
	FIELD(struct summary, simulated),
	FIELD_ARRAY(FIELD_LIST, struct summary, services, service_count, service_summary_schema),
	FIELD_ARRAY(FIELD_LIST, struct summary, jobs, job_count, job_schema),
	FIELD_ARRAY(FIELD_LIST, struct summary, events, event_count, event_schema),
};
const struct schema summary_schema = SCHEMA(struct summary, summary_fields);

char *summary_to_json(struct summary *summary)
{
	summary->history = HISTORY_VERSION;
	return schema_to_json(&summary_schema, summary, 0);
}

static bool is_duration(int64_t ms)
{
	return ms >= 0 && ms <= LONGEST_MS;
}

static bool has_possible_values(const struct summary *summary)
{
	bool is_possible = is_duration(summary->duration_ms);

	for_each(service, summary->services, summary->service_count) {
		is_possible &= service->name && is_duration(service->measured_ms) &&
			       is_duration(service->missed_ms) &&
			       is_duration(service->missed_from_ms.value) &&
			       is_duration(service->missed_to_ms.value);
		for_each(objective, service->objectives, service->objective_count)
			is_possible &= objective->within.value >= 0 &&
				       objective->within.value <= objective->requests.value;
	}
	for_each(job, summary->jobs, summary->job_count) {
		is_possible &= job->job && is_duration(job->governed_ms);
		for_each(hold, job->holds, job->hold_count)
			is_possible &= is_duration(hold->held_ms);
	}
	return is_possible;
}

bool summary_from_json(struct summary *summary, const char *text, size_t length,
		       struct error *error)
{
	bool is_read =
		schema_from_json(&summary_schema, &summary->arena, summary, text, length, error);

	if (summary->history > HISTORY_VERSION)
		return error_set(error, STATUS_FAILED,
				 "it is a history of version %d and this release reads %d; upgrade "
				 "gputop-qos",
				 summary->history, HISTORY_VERSION);
	if (!is_read)
		return false;
	if (summary->history != HISTORY_VERSION || !summary->time_ms)
		return error_set(error, STATUS_FAILED, "it lacks \"history\": 1 or a time");
	return has_possible_values(summary) ||
	       error_set(error, STATUS_FAILED, "it lacks a name, or has an impossible figure");
}

void summary_clear(struct summary *summary)
{
	arena_clear(&summary->arena);
	*summary = (struct summary){ 0 };
}
