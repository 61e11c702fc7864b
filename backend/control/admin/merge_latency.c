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

void merge_latency(struct snapshot *draft, const struct snapshot *other, bool is_repeat)
{
	size_t own_count = draft->latency_count;

	if (!draft->time_ms)
		draft->time_ms = other->time_ms;
	merge_sources(draft, other);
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
