#include "support/control_bench.h"

#include <sched.h>

#include "control/actions/annotate.h"
#include "qos/memory.h"
#include "snapshot/events.h"
#include "support/unit.h"

void control_bench_open(struct control_bench *bench, struct settings settings,
			struct holders *holders)
{
	struct error error;

	manual_clock_init(&bench->manual, NS_PER_S);
	bench->settings = settings;
	bench->context = (struct source_context){
		.settings = &bench->settings,
		.clock = &bench->manual.clock,
		.flags = { .is_interactive = true },
		.root_fd = -1,
		.events = events_new(&bench->manual.clock, unit_ignore, NULL),
	};
	bench->loop = loop_new(&bench->manual.clock);
	bench->hold_history = hold_history_new();
	bench->control =
		control_open(&bench->context, bench->loop, holders, bench->hold_history, &error);
	assert_non_null(bench->control);
	bench->services = services_new(service_config_new(&bench->settings, -1, &error));
	bench->input_count = 0;
	bench->node = draft_new();
}

void control_bench_close(struct control_bench *bench)
{
	control_close(bench->control);
	services_free(bench->services);
	snapshot_release(bench->node);
	hold_history_free(bench->hold_history);
	loop_free(bench->loop);
	events_free(bench->context.events);
}

void control_bench_settle(struct control_bench *bench)
{
	int64_t deadline_ns = clock_now_ns(&system_clock) + 60 * NS_PER_S;

	for (loop_flush(bench->loop); control_is_planning(bench->control);
	     loop_flush(bench->loop)) {
		assert_true(clock_now_ns(&system_clock) < deadline_ns);
		sched_yield();
	}
}

void control_bench_observe(struct control_bench *bench)
{
	struct source *source = annotate_source_open(bench->control);

	source->fill(source, bench->node, &(struct sample_request){ 0 });
	source->close(source);
	bench->node->services = NULL;
	bench->node->service_count = 0;
	for_each(process, bench->node->processes, bench->node->process_count)
		process->service = NULL;
	services_find(bench->services, bench->inputs, bench->input_count, bench->node);
	control_observe(bench->control, bench->node);
}
