/*
 * The simulator's model of one GPU, shared by an inference engine and an offline job that is always
 * busy. While both want the GPU, each runs at half speed, and a toggle (a suspend or a resume)
 * stalls both. The governor's policy and the holder's claims are the real code.
 */
#ifndef TOOLS_SIMULATE_MODEL_H
#define TOOLS_SIMULATE_MODEL_H

#include "control/governor/policy_config.h"
#include "tools/simulate/engine.h"

/* What a service under `activity` offers besides its queues. */
enum model_extras {
	EXTRAS_LATENCIES,
	EXTRAS_NONE,
	EXTRAS_PAGE, /* latencies, and a page that is written after each step, as vLLM's is */
};

struct model_setup {
	const struct trace *trace;
	struct step_costs costs;
	struct policy_config config; /* its toggle_ns is what a toggle really costs in the model */
	bool is_alone; /* with POLICY_OFF, the offline job is always suspended, and not never */
	enum model_extras extras;
	int64_t min_run_ns;
};

struct model_outcome {
	struct request_progress *requests; /* in the trace's order; the caller frees them */
	int64_t duration_ns, toggles;
	int64_t offline_ns;	/* the work that the offline job did, as time at full speed */
	int64_t usable_idle_ns; /* the engine's idle time, less two toggles for each pause */
};

/* Replays the whole trace, in simulated time. */
struct model_outcome model_run(const struct model_setup *setup);

#endif
