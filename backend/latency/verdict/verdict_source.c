#include "latency/verdict/verdict_source.h"

#include <stdlib.h>

#include "latency/verdict/watched_hold.h"
#include "latency/verdict/wording.h"
#include "qos/limits.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "snapshot/schema.h"

/* The verdict on a hold that has ended stays in the snapshots for this long. */
#define LINGER_NS (60 * NS_PER_S)

struct verdict_source {
	struct source source;
	struct store *store;
	struct timeline **timelines; /* one for each series of the last draft, in its order */
	size_t timeline_count;
	struct watched_hold **holds; /* the oldest first */
	size_t hold_count;
};

/* The first rank of each job that is held by hand. */
struct held_jobs {
	const struct process *members[LIMIT_VERDICTS];
	size_t count;
};

static const struct process *find_held_job(const struct held_jobs *jobs,
					   const struct process *process)
{
	for_each(member, jobs->members, jobs->count)
		if (process_in_same_job(*member, process))
			return *member;
	return NULL;
}

static void list_held_jobs(const struct snapshot *draft, struct held_jobs *jobs)
{
	jobs->count = 0;
	for_each(process, draft->processes, draft->process_count)
		if (process_is_held_by_hand(process) && jobs->count < LIMIT_VERDICTS &&
		    !find_held_job(jobs, process))
			jobs->members[jobs->count++] = process;
}

/* Hashes the set of held jobs that can affect @series. The order of the jobs does not matter. */
static uint64_t hash_held_jobs(const struct snapshot *draft, const struct held_jobs *jobs,
			       const struct latency_series *series)
{
	uint64_t hash = 0;

	for_each(member, jobs->members, jobs->count) {
		struct opt_int launcher = (*member)->launcher_pid;
		uint64_t mixed = (uint64_t)(launcher.known ? launcher.value : (*member)->id.pid) *
				 UINT64_C(0x9e3779b97f4a7c15);

		if (watched_hold_affects(draft, *member, series))
			hash += mixed ^ mixed >> 29;
	}
	return hash;
}

static void free_timeline(struct verdict_source *self, struct timeline *timeline)
{
	for_each(hold, self->holds, self->hold_count)
		for_each(comparison, (*hold)->comparisons, (*hold)->verdict.service_count)
			if (comparison->timeline == timeline)
				comparison->timeline = NULL;
	timeline_release(timeline);
	free(timeline);
}

static struct timeline *detach_timeline(struct verdict_source *self,
					const struct latency_series *series)
{
	for_each(slot, self->timelines, self->timeline_count) {
		struct timeline *timeline = *slot;

		if (timeline && timeline->metric == series->metric &&
		    text_equal(timeline->source, series->source)) {
			*slot = NULL;
			return timeline;
		}
	}
	struct timeline *added = memory_alloc(1, sizeof(*added));

	added->source = memory_copy_text(series->source);
	added->metric = series->metric;
	return added;
}

static void match_timelines(struct verdict_source *self, const struct snapshot *draft)
{
	struct timeline **matched = memory_alloc(draft->latency_count, sizeof(struct timeline *));

	for (size_t i = 0; i < draft->latency_count; i++)
		matched[i] = detach_timeline(self, &draft->latency[i]);
	for_each(timeline, self->timelines, self->timeline_count)
		if (*timeline)
			free_timeline(self, *timeline);
	free(self->timelines);
	self->timelines = matched;
	self->timeline_count = draft->latency_count;
}

static void end_holds(struct verdict_source *self, const struct held_jobs *jobs, int64_t now_ns)
{
	size_t kept = 0;

	for (size_t i = 0; i < self->hold_count; i++) {
		struct watched_hold *hold = self->holds[i];
		bool is_crowded = self->hold_count - i > LIMIT_VERDICTS;

		if (!hold->verdict.ended && !find_held_job(jobs, &hold->member)) {
			hold->verdict.ended = true;
			hold->ended_ns = now_ns;
		}
		if (hold->verdict.ended && (is_crowded || now_ns - hold->ended_ns >= LINGER_NS))
			watched_hold_free(hold);
		else
			self->holds[kept++] = hold;
	}
	self->hold_count = kept;
}

static bool is_watched(const struct verdict_source *self, const struct process *member)
{
	for_each(hold, self->holds, self->hold_count)
		if (!(*hold)->verdict.ended && process_in_same_job(&(*hold)->member, member))
			return true;
	return false;
}

static bool share_a_series(const struct watched_hold *one, const struct watched_hold *other)
{
	for_each(first, one->comparisons, one->verdict.service_count)
		for_each(second, other->comparisons, other->verdict.service_count)
			if (first->timeline == second->timeline)
				return true;
	return false;
}

static void begin_holds(struct verdict_source *self, const struct snapshot *draft,
			const struct held_jobs *jobs, const uint64_t *hashes)
{
	size_t first_new = self->hold_count;

	for_each(member, jobs->members, jobs->count) {
		if (is_watched(self, *member))
			continue;
		struct watched_hold *hold =
			watched_hold_new(draft, *member, self->timelines, hashes);

		*ARRAY_PUSH(self->holds, self->hold_count) = hold;
	}
	/* Holds that begin together cannot be told apart, and their verdicts must say so. */
	for (size_t i = first_new; i < self->hold_count; i++)
		for (size_t j = first_new; j < self->hold_count; j++)
			self->holds[i]->others +=
				i != j && share_a_series(self->holds[i], self->holds[j]);
}

static void add_sample(struct verdict_source *self, struct timeline *timeline,
		       const struct latency_series *series, struct timeline_sample sample)
{
	sample.recent = store_last_recent(self->store, series->source, series->metric);
	sample.longest_ms = MAX(series->window.p99_ms.value, series->window.mean_ms.value);
	const struct tick *tick = timeline_add(timeline, &sample);

	for_each(hold, self->holds, tick ? self->hold_count : 0)
		watched_hold_add_tick(*hold, timeline, tick);
}

static void add_verdicts(struct source *source, struct snapshot *draft,
			 const struct sample_request *request)
{
	struct verdict_source *self = CONTAINER_OF(source, struct verdict_source, source);
	uint64_t *hashes = memory_alloc(draft->latency_count, sizeof(*hashes));
	struct held_jobs jobs;

	list_held_jobs(draft, &jobs);
	match_timelines(self, draft);
	for (size_t i = 0; i < draft->latency_count; i++)
		hashes[i] = hash_held_jobs(draft, &jobs, &draft->latency[i]);
	end_holds(self, &jobs, request->now_ns);
	begin_holds(self, draft, &jobs, hashes);
	for (size_t i = 0; i < draft->latency_count; i++)
		add_sample(self, self->timelines[i], &draft->latency[i],
			   (struct timeline_sample){ .now_ns = request->now_ns,
						     .held_jobs = hashes[i] });
	free(hashes);
	for_each(hold, self->holds, self->hold_count) {
		struct verdict *copy =
			ARENA_PUSH(draft->arena, draft->verdicts, draft->verdict_count);

		schema_copy(&verdict_schema, draft->arena, copy, &(*hold)->verdict);
		copy->text = arena_text(draft->arena, wording_format(copy, (*hold)->others).text);
	}
}

static void close_source(struct source *source)
{
	struct verdict_source *self = CONTAINER_OF(source, struct verdict_source, source);

	for_each(timeline, self->timelines, self->timeline_count)
		free_timeline(self, *timeline);
	for_each(hold, self->holds, self->hold_count)
		watched_hold_free(*hold);
	free(self->timelines);
	free(self->holds);
	free(self);
}

struct source *verdict_source_open(struct store *store)
{
	struct verdict_source *self = memory_alloc(1, sizeof(*self));

	*self = (struct verdict_source){ .source = { add_verdicts, close_source }, .store = store };
	return &self->source;
}
