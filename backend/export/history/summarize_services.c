/* Adds up how each service met its SLOs between two snapshots; see summarize.h. */
#include <math.h>

#include "export/history/summarize.h"
#include "qos/limits.h"
#include "qos/text.h"
#include "snapshot/source_owners.h"

/* An old recording does not say how long its window was, so we take the default. */
#define ASSUMED_WINDOW_MS 30000.0

/* Returns NULL if the summary is full. */
static struct summary_service *find_or_add_service(struct summary *summary, const char *name)
{
	for_each(service, summary->services, summary->service_count)
		if (text_equal(service->name, name))
			return service;
	if (!name || summary->service_count == LIMIT_SUMMARY_ROWS)
		return NULL;
	struct summary_service *added =
		ARENA_PUSH(&summary->arena, summary->services, summary->service_count);

	added->name = arena_text(&summary->arena, name);
	return added;
}

/* Returns NULL if the service is full. */
static struct summary_objective *find_or_add_objective(struct arena *arena,
						       struct summary_service *service,
						       const struct latency_series *series,
						       const struct slo_status *slo)
{
	for_each(objective, service->objectives, service->objective_count)
		if (objective->metric == series->metric &&
		    text_equal(objective->objective, slo->objective) &&
		    text_equal(objective->source, series->source))
			return objective;
	if (service->objective_count == LIMIT_REPORT_DETAILS)
		return NULL;
	struct summary_objective *added =
		ARENA_PUSH(arena, service->objectives, service->objective_count);

	added->source = arena_text(arena, series->source);
	added->metric = series->metric;
	added->objective = arena_text(arena, slo->objective);
	return added;
}

static void add_requests(struct summary_objective *objective, double count, struct opt_real percent)
{
	if (!percent.known || count <= 0)
		return;
	objective->requests = known_real(objective->requests.value + count);
	objective->within =
		known_real(objective->within.value + count * fmin(fmax(percent.value / 100, 0), 1));
}

static void add_objectives(struct arena *arena, struct summary_service *service,
			   const struct latency_series *series, int64_t duration_ms)
{
	for_each(slo, series->slos, series->slo_count) {
		struct summary_objective *objective =
			find_or_add_objective(arena, service, series, slo);

		if (!objective)
			return;
		if (slo->value_ms.known)
			objective->worst_ms =
				known_real(fmax(objective->worst_ms.value, slo->value_ms.value));
		/*
		 * An old recording has only the window's attainment. Each request stays in the
		 * window equally long, so weighting by the window's count and by time counts all
		 * requests alike.
		 */
		if (slo->recent_requests.known)
			add_requests(objective, (double)slo->recent_requests.value,
				     slo->recent_attainment_percent);
		else
			add_requests(objective,
				     (double)series->window.count * (double)MAX(duration_ms, 1) /
					     ASSUMED_WINDOW_MS,
				     slo->attainment_percent);
	}
}

static void add_time(struct summary_service *service, struct opt_bool met, int64_t duration_ms)
{
	if (!met.known)
		return;
	service->measured_ms += duration_ms;
	if (met.value)
		return;
	service->missed_ms += duration_ms;
	if (!service->missed_from_ms.known)
		service->missed_from_ms = known_int(duration_ms);
	service->missed_to_ms = known_int(0);
}

/* Reports the source of @first, whose series follow each other, as a service. Returns the last. */
static const struct latency_series *add_source(struct summary *summary,
					       const struct snapshot_interval *interval,
					       const struct latency_series *first)
{
	const struct latency_series *end =
		interval->after->latency + interval->after->latency_count;
	struct summary_service *entry = find_or_add_service(summary, first->source);
	const struct latency_series *series = first;
	struct opt_bool met = { .value = true };

	for (; series < end && text_equal(series->source, first->source); series++) {
		if (entry)
			add_objectives(&summary->arena, entry, series, interval->duration_ms);
		for_each(slo, series->slos, series->slo_count)
			if (slo->met.known)
				met = known_bool(met.value && slo->met.value);
	}
	if (entry)
		add_time(entry, met, interval->duration_ms);
	return series - 1;
}

void summarize_services(struct summary *summary, const struct snapshot_interval *interval)
{
	const struct snapshot *snapshot = interval->after;
	const struct latency_series *done = NULL;

	/* These count back from the summary's time, which has just moved on. */
	for_each(entry, summary->services, summary->service_count) {
		opt_int_add(&entry->missed_from_ms, known_int(interval->duration_ms));
		opt_int_add(&entry->missed_to_ms, known_int(interval->duration_ms));
	}
	for_each(service, snapshot->services, MIN(snapshot->service_count, LIMIT_SUMMARY_ROWS)) {
		struct summary_service *entry = find_or_add_service(summary, service->name);

		if (!entry)
			continue;
		add_time(entry, service->slo_met, interval->duration_ms);
		for_each(series, snapshot->latency, snapshot->latency_count)
			if (service_has_source(service, series->source))
				add_objectives(&summary->arena, entry, series,
					       interval->duration_ms);
	}
	for_each(series, snapshot->latency, snapshot->latency_count)
		if ((!done || series > done) && source_lacks_service(snapshot, series->source))
			done = add_source(summary, interval, series);
}
