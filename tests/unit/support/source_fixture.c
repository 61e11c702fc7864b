#include "support/source_fixture.h"

#include "qos/memory.h"
#include "snapshot/events.h"
#include "support/unit.h"

int source_fixture_set_up(void **state)
{
	struct source_fixture *bench = memory_alloc(1, sizeof(*bench));

	bench->context = (struct source_context){
		.clock = &system_clock,
		.mode = MONITOR_REPORT,
		.root_fd = scratch_tree_open(),
		.events = events_new(&system_clock, unit_ignore, NULL),
	};
	*state = bench;
	return 0;
}

int source_fixture_tear_down(void **state)
{
	struct source_fixture *bench = *state;

	if (bench->source)
		bench->source->close(bench->source);
	snapshot_release(bench->last);
	events_free(bench->context.events);
	scratch_tree_close();
	free(bench);
	return 0;
}

const struct snapshot *source_fixture_sample(struct source_fixture *bench, const struct gpu *gpus,
					     size_t gpu_count)
{
	struct sample_request round = { .now_ns = bench->now_ns += NS_PER_S,
					.timeout_ns = 60 * NS_PER_S };
	struct snapshot *draft = draft_new();

	snapshot_release(bench->last);
	bench->last = draft;
	for_each(gpu, gpus, gpu_count)
		*ARENA_PUSH(draft->arena, draft->gpus, draft->gpu_count) = *gpu;
	bench->source->fill(bench->source, draft, &round);
	events_move_to(bench->context.events, draft);
	return draft;
}
