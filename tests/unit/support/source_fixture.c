#include "support/source_fixture.h"

#include "qos/memory.h"
#include "snapshot/events.h"
#include "support/unit.h"

int source_fixture_set_up(void **state)
{
	struct source_fixture *fixture = memory_alloc(1, sizeof(*fixture));

	fixture->context = (struct source_context){
		.clock = &system_clock,
		.flags = { .is_report = true },
		.root_fd = scratch_tree_open(),
		.events = events_new(&system_clock, NULL, NULL),
	};
	*state = fixture;
	return 0;
}

int source_fixture_tear_down(void **state)
{
	struct source_fixture *fixture = *state;

	if (fixture->source)
		fixture->source->close(fixture->source);
	snapshot_release(fixture->last);
	events_free(fixture->context.events);
	scratch_tree_close();
	free(fixture);
	return 0;
}

const struct snapshot *source_fixture_sample(struct source_fixture *fixture, const struct gpu *gpus,
					     size_t gpu_count)
{
	struct sample_request request = { .now_ns = fixture->now_ns += NS_PER_S,
					  .timeout_ns = 60 * NS_PER_S };
	struct snapshot *draft = draft_new();

	snapshot_release(fixture->last);
	fixture->last = draft;
	for_each(gpu, gpus, gpu_count)
		*ARENA_PUSH(draft->arena, draft->gpus, draft->gpu_count) = *gpu;
	fixture->source->fill(fixture->source, draft, &request);
	events_move_to(fixture->context.events, draft);
	return draft;
}
