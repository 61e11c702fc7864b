/*
 * The simulator's model of an inference engine. The engine works in steps. Each step gives one
 * token to every request that is already streaming, and processes a limited number of prompt tokens
 * of the others. The engine has no clock: it says how much work a step is, and model.c decides how
 * long that takes.
 */
#ifndef TOOLS_SIMULATE_ENGINE_H
#define TOOLS_SIMULATE_ENGINE_H

#include "control/governor/signals.h"
#include "tools/simulate/trace.h"

/* What a step takes when the engine has the GPU to itself. */
struct step_costs {
	int64_t base_ns;
	int64_t stream_ns;	 /* for each request that is streaming */
	int64_t prompt_token_ns; /* for each prompt token */
};

/* The user sets `trace`, `costs`, `report` and `context`, and zeroes the rest. */
struct engine {
	const struct trace *trace;
	struct step_costs costs;
	/* This is called when a request, given by its index in the trace, begins, ends or gets a
	 * token. */
	void (*report)(void *context, size_t request, enum request_step step);
	void *context;

	/* The requests from index `prompted` up to `arrived` await their first token. */
	size_t arrived, prompted;
	int64_t prompt_tokens;	       /* how many of their prompt tokens have been processed */
	struct engine_stream *streams; /* the requests that have had their first token */
	size_t stream_count;
};

/* Frees what the engine has allocated. */
void engine_finish(struct engine *engine);

/* Lets the trace's next request arrive. */
void engine_admit(struct engine *engine);
size_t engine_in_flight(const struct engine *engine);

/* Begins a step, and returns how long it would take with the GPU to itself. */
int64_t engine_begin_step(struct engine *engine);
/* Ends that step, and reports its tokens and the requests that are now complete. */
void engine_end_step(struct engine *engine);

#endif
