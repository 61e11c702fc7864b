/*
 * The command `simulate`: it replays a trace of requests against one of the governor's policies, in
 * a model of a GPU. docs/governor.md describes the model.
 */
#ifndef QOS_SIMULATION_H
#define QOS_SIMULATION_H

#include "qos/slo.h"

struct simulated_metric {
	/* The p99s are unknown if no request has the metric, and the limit if it has no SLO. */
	struct opt_real p99_ms, alone_p99_ms, limit_ms;
};

struct simulation {
	const char *policy, *workload;
	bool simulated; /* always true, so that nobody takes the JSON for a measurement */
	int64_t requests, toggles;
	struct opt_real duration_s, toggle_cost_ms;
	/* Attainment is the share of the requests that met every limit. */
	struct opt_real attainment_percent, alone_attainment_percent;
	struct opt_real p99_ratio; /* p99 over p99 alone, for the worse of TTFT and TPOT */
	struct opt_real offline_kept_percent, toggles_per_s;
	/* This much offline work is kept by an ideal gate, which knows every arrival ahead. */
	struct opt_real clairvoyant_kept_percent;
	struct simulated_metric request, ttft, tpot;
};

/* Fails unless @text is a valid value of --policy. */
bool simulation_check_policy(const char *text, struct error *error);
/* Reads the trace that @settings name, runs the model, and fills in @result. */
bool simulation_run(const struct settings *settings, struct simulation *result,
		    struct error *error);

/* Returns @result as one line of JSON without a newline. The caller frees it. */
char *simulation_to_json(const struct simulation *result);

#endif
