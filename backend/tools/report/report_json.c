/* The JSON keys of a report (qos/report.h), as tables that snapshot/schema.h explains. */
#include "qos/report.h"
#include "snapshot/schema.h"

static const struct schema_field objective_fields[] = {
	FIELD(struct report_objective, source),
	FIELD_WORD(struct report_objective, metric, metric_names),
	FIELD(struct report_objective, objective),
	FIELD(struct report_objective, attainment_percent),
	FIELD(struct report_objective, worst_ms),
};
static const struct schema objective_schema = SCHEMA(struct report_objective, objective_fields);

static const struct schema_field miss_fields[] = {
	FIELD_AS(FIELD_TIME, "from", struct report_miss, from_ms),
	FIELD_AS(FIELD_TIME, "to", struct report_miss, to_ms),
	FIELD(struct report_miss, missed_seconds),
};
static const struct schema miss_schema = SCHEMA(struct report_miss, miss_fields);

static const struct schema_field service_fields[] = {
	FIELD(struct report_service, name),
	FIELD(struct report_service, attainment_percent),
	FIELD(struct report_service, missed_seconds),
	FIELD(struct report_service, measured_seconds),
	FIELD_ARRAY(FIELD_LIST, struct report_service, objectives, objective_count,
		    objective_schema),
	FIELD_NAMED("miss_count", struct report_service, miss_total),
	FIELD_ARRAY(FIELD_LIST, struct report_service, misses, miss_count, miss_schema),
};
static const struct schema service_row_schema = SCHEMA(struct report_service, service_fields);

static const struct schema_field hold_fields[] = {
	FIELD(struct report_hold, by),
	FIELD(struct report_hold, kind),
	FIELD(struct report_hold, held_seconds),
};
static const struct schema report_hold_schema = SCHEMA(struct report_hold, hold_fields);

static const struct schema_field job_fields[] = {
	FIELD(struct report_job, job),
	FIELD(struct report_job, user),
	FIELD(struct report_job, name),
	FIELD(struct report_job, pid),
	FIELD(struct report_job, held_seconds),
	FIELD(struct report_job, governed_seconds),
	FIELD_ARRAY(FIELD_LIST, struct report_job, holds, hold_count, report_hold_schema),
};
static const struct schema job_schema = SCHEMA(struct report_job, job_fields);

static const struct schema_field user_fields[] = {
	FIELD(struct report_user, user),
	FIELD(struct report_user, jobs),
	FIELD(struct report_user, held_seconds),
	FIELD(struct report_user, governed_seconds),
};
static const struct schema user_schema = SCHEMA(struct report_user, user_fields);

static const struct schema_field report_fields[] = {
	FIELD(struct report, schema),
	FIELD(struct report, host),
	FIELD(struct report, simulated),
	FIELD(struct report, from),
	FIELD(struct report, to),
	FIELD(struct report, covered_seconds),
	FIELD(struct report, damaged_lines),
	FIELD_ARRAY(FIELD_LIST, struct report, services, service_count, service_row_schema),
	FIELD_ARRAY(FIELD_LIST, struct report, jobs, job_count, job_schema),
	FIELD_ARRAY(FIELD_LIST, struct report, users, user_count, user_schema),
};
static const struct schema report_schema = SCHEMA(struct report, report_fields);

char *report_to_json(const struct report *report)
{
	return schema_to_json(&report_schema, report, 0);
}

char *report_event_to_json(const struct event *event)
{
	return schema_to_json(&event_schema, event, 0);
}
