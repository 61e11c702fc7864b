/* The modelled inference engine. It batches all that it has into steps, and knows no clock. */
#ifndef TOOLS_SIMULATE_ENGINE_H
#define TOOLS_SIMULATE_ENGINE_H

#include "control/governor/signals.h"
#include "tools/simulate/trace.h"

/* What a step takes with the GPU to itself. */
struct step_costs {
	int64_t base_ns, stream_ns, prompt_token_ns;
};

/* Set the first four members, zero the rest, and release with engine_finish(). */
struct engine {
	const struct trace *trace;
	struct step_costs costs;
	void (*report)(void *context, size_t request, enum request_step step);
	void *context;

	size_t arrived, prompted; /* the requests between these two await their first token */
	int64_t prompt_tokens;	  /* of those, that steps have taken on */
	struct engine_stream *streams;
	size_t stream_count;
};

void engine_finish(struct engine *engine);

/* Takes in the trace's next request. */
void engine_admit(struct engine *engine);
size_t engine_in_flight(const struct engine *engine);

/* Returns the work of the step, which is over at engine_end_step(). */
int64_t engine_begin_step(struct engine *engine);
void engine_end_step(struct engine *engine);

#endif
