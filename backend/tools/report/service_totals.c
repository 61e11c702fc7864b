/* Adds up how each service met its SLOs, and finds its longest misses; see totals.h. */
#include <math.h>
#include <search.h>
#include <string.h>

#include "qos/clock.h"
#include "qos/limits.h"
#include "qos/text.h"
#include "tools/report/totals.h"

/* Misses that are closer together count as one, since a summary does not tell them apart. */
#define SAME_MISS_MS (60 * MS_PER_S)

struct service_total {
	struct report_service service;
	struct report_miss current; /* it may yet go on; its seconds are unknown if there is none */
};

static int compare_names(const void *one, const void *other)
{
	return strcmp(((const struct report_service *)one)->name,
		      ((const struct report_service *)other)->name);
}

static struct service_total *find_or_add_service(struct report_totals *totals, const char *name)
{
	struct report_service key = { .name = name };
	void *const *found = tfind(&key, &totals->service_tree, compare_names);

	if (found)
		return *found;
	if (totals->service_count >= LIMIT_REPORT_ROWS && !text_equal(name, REPORT_OTHERS))
		return find_or_add_service(totals, REPORT_OTHERS);
	struct service_total *added = arena_alloc(&totals->arena, sizeof(*added));

	added->service.name = arena_text(&totals->arena, name);
	memory_require(tsearch(added, &totals->service_tree, compare_names));
	*ARENA_PUSH(&totals->arena, totals->services, totals->service_count) = added;
	return added;
}

/* Returns NULL if the service is full. */
static struct report_objective *find_or_add_objective(struct arena *arena,
						      struct report_service *service,
						      const struct summary_objective *wanted)
{
	for_each(objective, service->objectives, service->objective_count)
		if (objective->metric == wanted->metric &&
		    text_equal(objective->objective, wanted->objective) &&
		    text_equal(objective->source, wanted->source))
			return objective;
	if (service->objective_count == LIMIT_REPORT_DETAILS)
		return NULL;
	struct report_objective *added =
		ARENA_PUSH(arena, service->objectives, service->objective_count);

	added->source = arena_text(arena, wanted->source);
	added->metric = wanted->metric;
	added->objective = arena_text(arena, wanted->objective);
	return added;
}

static void add_objective(struct arena *arena, struct report_service *service,
			  const struct summary_objective *more, double share)
{
	struct report_objective *objective = find_or_add_objective(arena, service, more);

	if (!objective)
		return;
	objective->requests += share * more->requests.value;
	objective->within += share * more->within.value;
	if (more->worst_ms.known)
		objective->worst_ms =
			known_real(fmax(objective->worst_ms.value, more->worst_ms.value));
}

/* Lists the current miss, in place of the shortest one if the list is full. */
static void finish_miss(struct arena *arena, struct service_total *total)
{
	struct report_service *service = &total->service;
	struct report_miss ended = total->current, *shortest = &ended;

	if (!ended.missed_seconds.known)
		return;
	total->current = (struct report_miss){ 0 };
	service->miss_total++;
	if (service->miss_count < REPORT_MISSES) {
		*ARENA_PUSH(arena, service->misses, service->miss_count) = ended;
		return;
	}
	for_each(miss, service->misses, service->miss_count)
		if (miss->missed_seconds.value < shortest->missed_seconds.value)
			shortest = miss;
	*shortest = ended;
}

/* Adds the part of a summary's misses that lies in the period, and returns its length in ms. */
static double add_miss(struct report_totals *totals, struct service_total *total, int64_t time_ms,
		       const struct summary_service *more)
{
	int64_t first_ms = time_ms - more->missed_from_ms.value;
	int64_t last_ms = time_ms - more->missed_to_ms.value;
	int64_t from_ms = MAX(first_ms, totals->request->since_ms);
	int64_t to_ms = MIN(last_ms, totals->request->until_ms);
	struct report_miss *current = &total->current;

	if (!more->missed_ms || to_ms <= from_ms)
		return 0;
	double missed_ms =
		(double)more->missed_ms * (double)(to_ms - from_ms) / (double)(last_ms - first_ms);

	if (from_ms < current->from_ms || from_ms - current->to_ms >= SAME_MISS_MS)
		finish_miss(&totals->arena, total);
	if (!current->missed_seconds.known)
		current->from_ms = current->to_ms = from_ms;
	current->to_ms = MAX(current->to_ms, to_ms);
	totals_add_ms(&current->missed_seconds, missed_ms);
	return missed_ms;
}

void service_totals_add(struct report_totals *totals, const struct summary *summary, double share)
{
	for_each(more, summary->services, summary->service_count) {
		struct service_total *total = find_or_add_service(totals, more->name);
		struct report_service *service = &total->service;

		for_each(objective, more->objectives, more->objective_count)
			add_objective(&totals->arena, service, objective, share);
		if (!more->measured_ms)
			continue;
		totals_add_ms(&service->measured_seconds, share * (double)more->measured_ms);
		totals_add_ms(&service->missed_seconds,
			      add_miss(totals, total, summary->time_ms, more));
	}
}

static int compare_misses(const void *one, const void *other)
{
	return COMPARE(((const struct report_miss *)one)->from_ms,
		       ((const struct report_miss *)other)->from_ms);
}

static void compute_attainment(struct report_service *service)
{
	for_each(objective, service->objectives, service->objective_count) {
		double percent = 100 * (objective->within / objective->requests);

		if (!isfinite(percent))
			continue;
		objective->attainment_percent = known_real(percent);
		if (!service->attainment_percent.known ||
		    percent < service->attainment_percent.value)
			service->attainment_percent = known_real(percent);
	}
}

void service_totals_finish(struct report_totals *totals)
{
	struct report *report = &totals->report;

	totals_clear_tree(&totals->service_tree);
	for_each(total, totals->services, totals->service_count) {
		struct report_service *service = &(*total)->service;

		finish_miss(&totals->arena, *total);
		array_sort(service->misses, service->miss_count, sizeof(struct report_miss),
			   compare_misses);
		compute_attainment(service);
		*ARENA_PUSH(&totals->arena, report->services, report->service_count) = *service;
	}
	array_sort(report->services, report->service_count, sizeof(struct report_service),
		   compare_names);
}
