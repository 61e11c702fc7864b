/* Decides what in a snapshot is an alarm, and defines the JSON of `status` (qos/status.h). */
#include <stdlib.h>
#include <string.h>

#include "qos/admin.h"
#include "qos/clock.h"
#include "qos/match.h"
#include "qos/status.h"
#include "qos/text.h"
#include "qos/units.h"
#include "snapshot/schema.h"

#define REPORT_SCHEMA 1

static const char *const health_words[] = { "ok", "alarm", "unknown" };
const struct enum_names node_health_names = ENUM_NAMES(health_words);

static const struct schema_field held_job_fields[] = {
	FIELD(struct held_job, pid),
	FIELD(struct held_job, name),
	FIELD(struct held_job, user),
	FIELD(struct held_job, job),
	FIELD(struct held_job, ranks),
	FIELD_NAMED("by", struct held_job, hold.by),
	FIELD_NAMED("kind", struct held_job, hold.kind),
	FIELD_NAMED("held_ms", struct held_job, hold.held_ms),
	FIELD_NAMED("left_ms", struct held_job, hold.left_ms),
};
static const struct schema held_job_schema = SCHEMA(struct held_job, held_job_fields);

static const struct schema_field report_fields[] = {
	FIELD(struct status_report, schema),
	FIELD_AS(FIELD_TIME, "time", struct status_report, time_ms),
	FIELD(struct status_report, host),
	FIELD(struct status_report, simulated),
	FIELD_WORD(struct status_report, state, node_health_names),
	FIELD(struct status_report, unknown),
	FIELD_ARRAY(FIELD_LIST, struct status_report, alarms, alarm_count, text_schema),
	FIELD_ARRAY(FIELD_LIST, struct status_report, services, service_count, service_schema),
	FIELD_ARRAY(FIELD_LIST, struct status_report, holds, hold_count, held_job_schema),
	FIELD_STRUCT(FIELD_POINTER, struct status_report, governor, governor_schema),
};
static const struct schema report_schema = SCHEMA(struct status_report, report_fields);

PRINTF_LIKE(2) static void add_alarm(struct status_report *report, const char *format, ...)
{
	char text[768];
	va_list arguments;

	va_start(arguments, format);
	text_vformat(text, sizeof(text), format, arguments);
	va_end(arguments);
	*ARENA_PUSH(report->arena, report->alarms, report->alarm_count) =
		arena_text(report->arena, text);
}

static void add_hold(struct status_report *report, const struct process *process)
{
	for_each(held, report->holds, report->hold_count) {
		if (process_in_same_job(snapshot_process(report->snapshot, held->pid), process)) {
			held->ranks++;
			return;
		}
	}
	*ARENA_PUSH(report->arena, report->holds, report->hold_count) = (struct held_job){
		.pid = process->id.pid,
		.name = process->name,
		.user = process->user,
		.job = process->job,
		.ranks = 1,
		.hold = *process->hold,
	};
}

struct strbuf status_name_objective(enum metric metric, const struct slo_status *slo)
{
	if (metric == METRIC_REQUEST)
		return strbuf_format("%s", slo->objective ?: "?");
	return strbuf_format("%s:%s", enum_word(&metric_names, metric) ?: "?",
			     slo->objective ?: "?");
}

static void add_missed_slos(struct status_report *report, const struct latency_series *series)
{
	for_each(slo, series->slos, series->slo_count)
		if (slo->met.known && !slo->met.value)
			add_alarm(report, "%s misses its SLO %s%s%s",
				  series->service ?: series->source ?: "?",
				  status_name_objective(series->metric, slo).text,
				  slo->value_ms.known ? ", with " : "",
				  slo->value_ms.known
					  ? units_duration((int64_t)(slo->value_ms.value * NS_PER_MS))
						    .text
					  : "");
}

/* Many nodes lack sensors, RDMA or debugfs, so only these sources are worth an alarm. */
static bool is_needed_source(const char *name)
{
	static const char *const names[] = { "kfd",  "identity",  "roles",  "holds",
					     "gate", "recording", "history" };

	for_each(needed, names, ARRAY_SIZE(names))
		if (text_equal(name, *needed))
			return true;
	return text_after(name, "latency:");
}

static void add_source_alarms(struct status_report *report)
{
	for_each(source, report->snapshot->sources, report->snapshot->source_count) {
		if (!source->name)
			continue;
		bool is_governor = text_equal(source->name, ADMIN_SOURCE);

		if (text_equal(source->name, MATCHES_SOURCE) && source->reason)
			add_alarm(report, "%s", source->reason);
		else if (is_governor && source->state == SOURCE_UNAVAILABLE)
			report->unknown = source->reason;
		else if (source->state != SOURCE_OK &&
			 (is_governor || is_needed_source(source->name)))
			add_alarm(report, "%s is %s: %s", source->name,
				  enum_word(&source_state_names, source->state),
				  source->reason ?: "it is slow to read");
	}
}

/* A node without offline work beside a service needs no governor, and a held job does no harm. */
static void add_unprotected_service(struct status_report *report, const struct service *service)
{
	for_each(pid, service->shares_with, service->shares_with_count) {
		const struct process *other = snapshot_process(report->snapshot, *pid);

		if (!other || other->role != ROLE_OFFLINE || other->hold)
			continue;
		add_alarm(report, "%s shares a GPU with offline job %d, and no governor is on; %s",
			  service->name ?: "?", *pid,
			  report->governor ? "run `gputop-qos governor on`"
					   : "start `gputop-qos serve`");
		return;
	}
}

static void add_governor_alarms(struct status_report *report)
{
	const struct governor_status *governor = report->governor;
	bool is_on = governor && governor->state != GOVERNOR_OFF;

	if (is_on && governor->alarm)
		add_alarm(report, "%s", governor->alarm);
	for_each(service, report->services, report->service_count) {
		if (is_on && service->alarm &&
		    !(governor->alarm && strstr(governor->alarm, service->alarm)))
			add_alarm(report, "%s: %s", service->name ?: "?", service->alarm);
		if (!is_on && !report->unknown)
			add_unprotected_service(report, service);
	}
}

struct status_report status_report_of(const struct snapshot *snapshot, const char *serve_problem)
{
	struct status_report report = {
		.schema = REPORT_SCHEMA,
		.time_ms = snapshot->time_ms,
		.host = snapshot->host,
		.simulated = snapshot->simulated,
		.governor = snapshot->governor,
		.services = snapshot->services,
		.service_count = snapshot->service_count,
		.snapshot = snapshot_retain(snapshot),
		.arena = memory_alloc(1, sizeof(struct arena)),
	};

	for_each(process, snapshot->processes, snapshot->process_count)
		if (process->hold)
			add_hold(&report, process);
	if (serve_problem)
		add_alarm(&report, "%s", serve_problem);
	for_each(series, snapshot->latency, snapshot->latency_count)
		add_missed_slos(&report, series);
	add_source_alarms(&report);
	add_governor_alarms(&report);
	if (report.alarm_count)
		report.state = HEALTH_ALARM;
	else if (report.unknown)
		report.state = HEALTH_UNKNOWN;
	return report;
}

void status_report_free(struct status_report *report)
{
	snapshot_release(report->snapshot);
	arena_clear(report->arena);
	free(report->arena);
	*report = (struct status_report){ 0 };
}

char *status_report_to_json(const struct status_report *report)
{
	return schema_to_json(&report_schema, report, false);
}
