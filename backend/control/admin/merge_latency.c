#include "control/admin/merge_latency.h"

#include "qos/text.h"
#include "snapshot/schema.h"

static bool has_series(const struct snapshot *draft, size_t count, const char *source)
{
	for_each(series, draft->latency, count)
		if (text_equal(series->source, source))
			return true;
	return false;
}

/* Where both have a source, the better state wins. In a tie ours does, if we have any series. */
static void merge_sources(struct snapshot *draft, const struct snapshot *other)
{
	bool has_own = draft->latency_count > 0;

	for_each(source, other->sources, other->source_count) {
		const struct source_status *own = snapshot_source(draft, source->name);

		if (!text_after(source->name, "latency") && !text_equal(source->name, "gate"))
			continue;
		if (!own || source->state > own->state || (source->state == own->state && !has_own))
			draft_set_source(draft, source->name, source->state, source->age_ms,
					 source->reason);
	}
}

void merge_services(struct snapshot *draft, const struct snapshot *other)
{
	draft->services = arena_array(draft->arena, other->service_count, sizeof(*draft->services));
	draft->service_count = other->service_count;
	for (size_t i = 0; i < other->service_count; i++)
		schema_copy(&service_schema, draft->arena, &draft->services[i],
			    &other->services[i]);
	for_each(process, draft->processes, draft->process_count) {
		process->service = NULL;
		for_each(service, draft->services, draft->service_count)
			if (service_has_process(service, process->id.pid))
				process->service = service->name;
	}
	for_each(series, draft->latency, draft->latency_count) {
		series->service = NULL;
		for_each(theirs, other->latency, other->latency_count)
			if (text_equal(theirs->source, series->source))
				series->service = arena_text(draft->arena, theirs->service);
	}
}

static struct verdict *find_verdict(struct snapshot *draft, const struct verdict *wanted)
{
	for_each(verdict, draft->verdicts, draft->verdict_count)
		if (verdict_is_on_same_hold(verdict, wanted))
			return verdict;
	return NULL;
}

static bool is_judged(const struct verdict *verdict)
{
	return verdict->outcome != VERDICT_NO_SERVICE && verdict->outcome != VERDICT_TOO_FEW;
}

static int compare_verdicts(const void *one, const void *other)
{
	return COMPARE(((const struct verdict *)one)->time_ms,
		       ((const struct verdict *)other)->time_ms);
}

/*
 * The governor's program has watched for longer than a console that was just opened, so its verdict
 * wins, unless only our own sources can tell.
 */
static void merge_verdicts(struct snapshot *draft, const struct snapshot *other)
{
	for_each(verdict, other->verdicts, other->verdict_count) {
		struct verdict *own = find_verdict(draft, verdict);

		if (!own)
			own = ARENA_PUSH(draft->arena, draft->verdicts, draft->verdict_count);
		else if (!is_judged(verdict) && (is_judged(own) || own->outcome > verdict->outcome))
			continue;
		schema_copy(&verdict_schema, draft->arena, own, verdict);
	}
	array_sort(draft->verdicts, draft->verdict_count, sizeof(struct verdict), compare_verdicts);
}

void merge_latency(struct snapshot *draft, const struct snapshot *other, bool is_repeat)
{
	size_t own_count = draft->latency_count;

	if (!draft->time_ms)
		draft->time_ms = other->time_ms;
	merge_sources(draft, other);
	merge_verdicts(draft, other);
	for_each(series, other->latency, other->latency_count) {
		if (has_series(draft, own_count, series->source))
			continue;
		struct latency_series *copy =
			ARENA_PUSH(draft->arena, draft->latency, draft->latency_count);

		schema_copy(&latency_series_schema, draft->arena, copy, series);
		if (is_repeat)
			copy->recent = (struct latency_stats){ 0 };
	}
}
