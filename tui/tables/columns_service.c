/*
 * The columns of the list of services in the Latency view. Each item is a struct service.
 * tables/columns.h declares what this file exports.
 */
#include "qos/limits.h"
#include "qos/memory.h"
#include "qos/strbuf.h"
#include "tables/columns.h"
#include "tables/format.h"
#include "tables/series_order.h"

static const struct service *as_service(const void *item)
{
	return item;
}

static void get_name(const void *item, struct column_field *field)
{
	column_set_text(field, as_service(item)->name);
}

void columns_service_gpus(const void *item, struct column_field *field)
{
	bool gpus[LIMIT_GPUS] = { 0 };

	for_each(index, as_service(item)->gpus, as_service(item)->gpu_count)
		if (*index >= 0 && *index < LIMIT_GPUS)
			gpus[*index] = true;
	column_set_none(field);
	field->style = as_service(item)->gpu_count ? STYLE_PLAIN : STYLE_FAINT;
	columns_set_gpus(field, gpus);
}

static void get_slo(const void *item, struct column_field *field)
{
	const struct service *service = item;
	const struct slo_status *slo = service->worst_slo ? &service->worst_slo->status : NULL;

	if (!slo && !service->objective_count) {
		column_set_none(field);
	} else if (!slo || !slo->met.known) {
		column_set_text(field, "not measured");
		field->style = STYLE_WARNING;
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
	const struct service *service = item;

	if (!service->policy) {
		column_set_none(field);
		return;
	}
	column_set(field, 0, "%s%s", service->policy,
		   service->alarm     ? " ALARM"
		   : service->holding ? " holding"
				      : "");
	field->style = service->alarm ? STYLE_ERROR : service->holding ? STYLE_HELD : STYLE_PLAIN;
}

static void get_neighbours(const void *item, struct column_field *field)
{
	const struct service *service = item;
	struct strbuf pids = { 0 };

	for_each(pid, service->shares_with, service->shares_with_count)
		strbuf_append_item(&pids, " ", "%d", *pid);
	if (pids.length)
		column_set(field, (double)service->shares_with_count, "%s", pids.text);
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
	  .get = columns_service_gpus,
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
	  .help = "The other processes on its GPUs; Enter shows them" },
};

const struct column_table service_columns = { .columns = columns, .count = ARRAY_SIZE(columns) };
const struct column *const service_slo_column = &columns[2];
