/*
 * The columns of the list of services in the Latency view. Each item is a struct service_row.
 * tables/columns.h declares what this file exports.
 */
#include <stdlib.h>

#include "qos/clock.h"
#include "qos/limits.h"
#include "qos/memory.h"
#include "qos/strbuf.h"
#include "qos/text.h"
#include "tables/columns.h"
#include "tables/format.h"
#include "tables/job_order.h"
#include "tables/series_order.h"

static const struct service *as_service(const void *item)
{
	return ((const struct service_row *)item)->service;
}

static void get_name(const void *item, struct column_field *field)
{
	column_set_text(field, as_service(item)->name);
}

void columns_set_service_gpus(struct column_field *field, const struct service *service)
{
	bool gpus[LIMIT_GPUS] = { 0 };

	for_each(index, service->gpus, service->gpu_count)
		if (*index >= 0 && *index < LIMIT_GPUS)
			gpus[*index] = true;
	column_set_none(field);
	field->style = service->gpu_count ? STYLE_PLAIN : STYLE_FAINT;
	columns_set_gpus(field, gpus);
}

static void get_gpus(const void *item, struct column_field *field)
{
	columns_set_service_gpus(field, as_service(item));
}

bool columns_slo_is_met_while_held(const struct latency_series *series,
				   const struct slo_status *slo)
{
	return slo->met.known && !slo->met.value && slo->percent.value <= 99 &&
	       series->held.p99_ms.known && series->held.p99_ms.value <= slo->limit_ms.value &&
	       series->held_age_ms.known && series->running_age_ms.known &&
	       series->running_age_ms.value > series->held_age_ms.value + MS_PER_S;
}

/* Returns the series of the service's worst SLO if a hold meets all its SLOs, or NULL. */
static const struct latency_series *find_series_met_while_held(const struct service_row *row)
{
	const struct snapshot *snapshot = row->rows->snapshot;
	const struct service_slo *worst = row->service->worst_slo;
	const struct latency_series *found = NULL;

	for_each(series, snapshot->latency, worst ? snapshot->latency_count : 0) {
		if (!service_has_source(row->service, series->source))
			continue;
		for_each(slo, series->slos, series->slo_count)
			if (slo->met.known && !slo->met.value &&
			    !columns_slo_is_met_while_held(series, slo))
				return NULL;
		if (series->metric == worst->metric && text_equal(series->source, worst->source) &&
		    columns_slo_is_met_while_held(series, &worst->status))
			found = series;
	}
	return found;
}

static void get_slo(const void *item, struct column_field *field)
{
	const struct service *service = as_service(item);
	const struct slo_status *slo = service->worst_slo ? &service->worst_slo->status : NULL;
	const struct latency_series *mended = find_series_met_while_held(item);

	if (!slo && !service->objective_count) {
		column_set_none(field);
	} else if (!slo || !slo->met.known) {
		column_set_text(field, "not measured");
		field->style = STYLE_WARNING;
	} else if (mended) {
		column_set(field, 0, "met while held: %s %s",
			   enum_word(&metric_names, mended->metric),
			   format_or_unknown(slo->objective));
		field->style = STYLE_HELD;
	} else {
		column_set(field, 0, "%s %s %s at %s", slo->met.value ? "met" : "MISSED",
			   enum_word(&metric_names, service->worst_slo->metric),
			   format_or_unknown(slo->objective), format_latency(slo->value_ms).text);
		field->style = slo->met.value ? STYLE_GOOD : STYLE_ERROR;
	}
	field->order = series_order_badness(slo);
}

static void get_policy(const void *item, struct column_field *field)
{
	const struct service *service = as_service(item);

	if (!service->policy) {
		if (rows_knows_governor(((const struct service_row *)item)->rows->snapshot))
			column_set_none(field);
		return;
	}
	column_set(field, 0, "%s%s", service->policy,
		   service->alarm     ? " ALARM"
		   : service->holding ? " holding"
				      : "");
	field->style = service->alarm ? STYLE_ERROR : service->holding ? STYLE_HELD : STYLE_PLAIN;
}

static bool is_beside(const struct process_row *job, const struct service *service)
{
	for_each(index, service->gpus, service->gpu_count)
		if (*index >= 0 && *index < LIMIT_GPUS && job->gpus[*index])
			return !service_has_process(service, job->process->id.pid);
	return false;
}

static void get_neighbours(const void *item, struct column_field *field)
{
	const struct service_row *row = item;
	size_t count, beside = 0;
	const struct process_row **jobs = job_order_list(row->rows, &count);
	struct strbuf pids = { 0 };

	for_each(job, jobs, count) {
		if (!is_beside(*job, row->service))
			continue;
		beside++;
		strbuf_append_item(&pids, " ", "%d%s", (*job)->process->id.pid,
				   process_is_held_by_hand((*job)->process) ? " (held)" : "");
	}
	free(jobs);
	if (beside)
		column_set(field, (double)beside, "%s", pids.text);
	else
		column_set_none(field);
}

static const struct column columns[] = {
	{ .title = "SERVICE",
	  .width = 10,
	  .priority = 5,
	  .flags = COLUMN_ELASTIC | COLUMN_SEARCHED,
	  .get = get_name,
	  .help = "Its name in the configuration, or one made from its label or command" },
	{ .title = "GPU",
	  .width = 3,
	  .priority = 3,
	  .flags = COLUMN_RIGHT | COLUMN_ELASTIC | COLUMN_GPUS,
	  .get = get_gpus,
	  .help = "The GPUs that it has queues on" },
	{ .title = "SLO",
	  .width = 3,
	  .priority = 4,
	  .flags = COLUMN_AMOUNT | COLUMN_SEARCHED,
	  .get = get_slo,
	  .help = "Its worst objective, and the latency that it has now" },
	{ .title = "POLICY",
	  .width = 6,
	  .priority = 2,
	  .flags = COLUMN_SPARSE | COLUMN_SEARCHED,
	  .get = get_policy,
	  .help = "How the governor protects it, and whether it is holding a job for it" },
	{ .title = "BESIDE",
	  .width = 6,
	  .priority = 1,
	  .flags = COLUMN_ELASTIC | COLUMN_AMOUNT | COLUMN_SEARCHED,
	  .get = get_neighbours,
	  .help = "The other jobs on its GPUs, those that want them most first; Enter shows them" },
};

const struct column_table service_columns = { .columns = columns, .count = ARRAY_SIZE(columns) };
const struct column *const service_slo_column = &columns[2];
