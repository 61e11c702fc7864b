/*
 * One GPU with the engine and an offline job that is always busy. While both want it, each runs at
 * half speed, and a toggle stalls both. The policies and the holder's claims are the real ones.
 */
#ifndef TOOLS_SIMULATE_MODEL_H
#define TOOLS_SIMULATE_MODEL_H

#include "control/governor/policy_config.h"
#include "tools/simulate/engine.h"

struct model_setup {
	const struct trace *trace;
	struct step_costs costs;
	struct policy_config terms; /* toggle_ns is the true cost */
	bool is_alone;		    /* under POLICY_OFF: the offline job is always suspended */
	int64_t min_run_ns;
};

struct model_outcome {
	struct request_progress *requests; /* as in the trace; release with free() */
	int64_t duration_ns, offline_ns, toggles;
	int64_t usable_idle_ns; /* what the engine's pauses leave after two toggles each */
};

struct model_outcome model_run(const struct model_setup *setup);

#endif
