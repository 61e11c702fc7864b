#include "latency/verdict/watched_hold.h"

#include <stdlib.h>

#include "qos/memory.h"
#include "qos/text.h"
#include "snapshot/source_owners.h"

/* After this many ticks the time before says little about the present, so the verdict stands. */
#define LONGEST_TICKS 300
/* A series with fewer requests in its window is chosen only if no other has as many. */
#define USEFUL_REQUESTS 12

static bool shares_gpu(const struct snapshot *draft, const struct process *member,
		       const struct service *service)
{
	for_each(pid, service->shares_with, service->shares_with_count) {
		const struct process *process = snapshot_process(draft, *pid);

		if (process && process_in_same_job(process, member))
			return true;
	}
	return false;
}

/* The GPUs behind a source that counts for no service are unknown, so any hold may affect it. */
bool watched_hold_affects(const struct snapshot *draft, const struct process *member,
			  const struct latency_series *series)
{
	for_each(service, draft->services, draft->service_count)
		if (service_has_source(service, series->source) &&
		    shares_gpu(draft, member, service))
			return true;
	return source_lacks_service(draft, series->source);
}

/* Returns how near the series is to the limit of its worst SLO, or 0 if it has none. */
static double compute_urgency(const struct latency_series *series)
{
	double worst = 0;

	for_each(slo, series->slos, series->slo_count)
		if (slo->value_ms.known && slo->limit_ms.value > 0)
			worst = MAX(worst, slo->value_ms.value / slo->limit_ms.value);
	return worst;
}

/* The choice looks only at the past, since trying each series would multiply the risk of chance. */
static bool matters_more(const struct latency_series *one, const struct latency_series *other)
{
	bool is_useful = one->window.count >= USEFUL_REQUESTS;

	if (is_useful != (other->window.count >= USEFUL_REQUESTS))
		return is_useful;
	return compute_urgency(one) > compute_urgency(other);
}

/* Chooses among the series of @service, or else among those of @source. */
static const struct latency_series *choose_series(const struct snapshot *draft,
						  const struct service *service, const char *source)
{
	const struct latency_series *chosen = NULL;

	for_each(series, draft->latency, draft->latency_count)
		if ((service ? service_has_source(service, series->source)
			     : text_equal(series->source, source)) &&
		    (!chosen || matters_more(series, chosen)))
			chosen = series;
	return chosen;
}

static void update_service_verdict(struct watched_hold *hold, size_t index)
{
	struct verdict *verdict = &hold->verdict;
	struct hold_comparison *comparison = &hold->comparisons[index];
	struct service_verdict *result = &verdict->services[index];

	result->during = histogram_stats(&comparison->during.histogram);
	result->during_ms = comparison->during.duration_ns / NS_PER_MS;
	result->outcome = significance_compare_periods(
		&comparison->before.sums, &comparison->during.sums, verdict->service_count);
	verdict->outcome = VERDICT_NO_SERVICE;
	for_each(service, verdict->services, verdict->service_count)
		verdict->outcome = MAX(verdict->outcome, service->outcome);
}

/* Services that go by the same source would repeat one comparison, so only the first gets it. */
static void add_comparison(struct watched_hold *hold, const char *service,
			   const struct timeline *timeline, uint64_t held_jobs)
{
	struct verdict *verdict = &hold->verdict;
	size_t count = verdict->service_count;

	for_each(comparison, hold->comparisons, count)
		if (comparison->timeline == timeline)
			return;
	struct hold_comparison *added = ARENA_PUSH(&hold->arena, hold->comparisons, count);

	*added = (struct hold_comparison){ .timeline = timeline,
					   .held_jobs = held_jobs,
					   .before = timeline_get_recent(timeline) };
	*ARENA_PUSH(&hold->arena, verdict->services, verdict->service_count) =
		(struct service_verdict){
			.service = arena_text(&hold->arena, service),
			.source = arena_text(&hold->arena, timeline->source),
			.metric = timeline->metric,
			.outcome = VERDICT_TOO_FEW,
			.before = histogram_stats(&added->before.histogram),
			.before_ms = added->before.duration_ns / NS_PER_MS,
		};
	histogram_clear(&added->before.histogram);
	verdict->outcome = VERDICT_TOO_FEW;
}

struct watched_hold *watched_hold_new(const struct snapshot *draft, const struct process *member,
				      struct timeline *const *timelines, const uint64_t *held_jobs)
{
	struct watched_hold *hold = memory_alloc(1, sizeof(*hold));

	hold->member = (struct process){ .id = member->id, .launcher_pid = member->launcher_pid };
	hold->verdict = (struct verdict){ .pid = member->id.pid,
					  .job = arena_text(&hold->arena, member->job),
					  .time_ms = draft->time_ms - member->hold->held_ms.value };
	for_each(service, draft->services, draft->service_count) {
		const struct latency_series *series = choose_series(draft, service, NULL);

		if (series && shares_gpu(draft, member, service))
			add_comparison(hold, service->name, timelines[series - draft->latency],
				       held_jobs[series - draft->latency]);
	}
	for (size_t i = 0; i < draft->latency_count; i++) {
		const struct latency_series *series = &draft->latency[i];

		if (source_lacks_service(draft, series->source) &&
		    series == choose_series(draft, NULL, series->source))
			add_comparison(hold, NULL, timelines[i], held_jobs[i]);
	}
	return hold;
}

void watched_hold_free(struct watched_hold *hold)
{
	for_each(comparison, hold->comparisons, hold->verdict.service_count) {
		stretch_release(&comparison->before);
		stretch_release(&comparison->during);
	}
	arena_clear(&hold->arena);
	free(hold);
}

void watched_hold_add_tick(struct watched_hold *hold, const struct timeline *timeline,
			   const struct tick *tick)
{
	for (size_t i = 0; !hold->verdict.ended && i < hold->verdict.service_count; i++) {
		struct hold_comparison *comparison = &hold->comparisons[i];

		if (comparison->timeline == timeline && comparison->held_jobs == tick->held_jobs &&
		    comparison->during.sums.count < LONGEST_TICKS) {
			stretch_add(&comparison->during, tick);
			update_service_verdict(hold, i);
		}
	}
}
