#include "control/services/service_slos.h"

#include "qos/memory.h"
#include "qos/slo.h"
#include "qos/text.h"

/* A series that several services share has the SLOs of them all. */
static bool has_objective(const struct service *service, enum metric metric, const char *objective)
{
	struct strbuf wanted = strbuf_format("%s:%s", enum_word(&metric_names, metric), objective);

	for_each(own, service->objectives, service->objective_count)
		if (text_equal(*own, wanted.text))
			return true;
	return false;
}

static void count_slo(struct arena *arena, struct service *service,
		      const struct latency_series *series, const struct slo_status *status)
{
	if (status->met.known)
		service->slo_met = known_bool(status->met.value &&
					      (!service->slo_met.known || service->slo_met.value));
	if (service->worst_slo && !slo_status_is_worse(status, &service->worst_slo->status))
		return;
	service->worst_slo = arena_alloc(arena, sizeof(*service->worst_slo));
	*service->worst_slo = (struct service_slo){ series->source, series->metric, *status };
}

/* The latency source does this for the node's SLOs, which not every service need be measured by. */
static void report_unmeasured(struct snapshot *draft, const struct service *service,
			      const bool is_measured[METRIC_COUNT])
{
	for_each(objective, service->objectives, service->objective_count) {
		struct error ignored;
		struct slo slo;

		if (!slo_parse(*objective, &slo, &ignored) || is_measured[slo.metric])
			continue;
		draft_set_source(
			draft, "slo", SOURCE_UNAVAILABLE, (struct opt_int){ 0 },
			arena_format(draft->arena,
				     "no source of %s gives %s, so %s is not checked; give "
				     "its section a `latency` that does",
				     service->name, enum_word(&metric_names, slo.metric),
				     slo_format(&slo).text));
	}
}

static void fill_service(struct snapshot *draft, struct service *service)
{
	bool is_measured[METRIC_COUNT] = { 0 };

	for_each(series, draft->latency, draft->latency_count) {
		if (!service_has_source(service, series->source))
			continue;
		is_measured[series->metric] = true;
		for_each(status, series->slos, series->slo_count)
			if (has_objective(service, series->metric, status->objective))
				count_slo(draft->arena, service, series, status);
	}
	if (service->configured && service->source_count && !snapshot_source(draft, "slo"))
		report_unmeasured(draft, service, is_measured);
}

void service_slos_fill(struct snapshot *draft)
{
	for_each(service, draft->services, draft->service_count)
		fill_service(draft, service);
}
