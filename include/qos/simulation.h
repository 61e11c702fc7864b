/* Replays a trace of requests against the governor's policies in a modelled GPU. */
#ifndef QOS_SIMULATION_H
#define QOS_SIMULATION_H

#include "qos/slo.h"

struct simulated_metric {
	/* Unknown if no request has the metric, or it has no SLO. */
	struct opt_real p99_ms, alone_p99_ms, limit_ms;
};

struct simulation {
	const char *policy, *workload;
	bool simulated; /* always */
	int64_t requests, toggles;
	struct opt_real duration_s, toggle_cost_ms;
	struct opt_real attainment_percent, alone_attainment_percent;
	struct opt_real p99_ratio; /* to running alone: the worse of TTFT and TPOT */
	struct opt_real offline_kept_percent, toggles_per_s;
	/* What a gate would keep that knew every arrival and delayed none. */
	struct opt_real clairvoyant_kept_percent;
	struct simulated_metric request, ttft, tpot;
};

bool simulation_check_policy(const char *text, struct error *error);
bool simulation_run(const struct settings *settings, struct simulation *result,
		    struct error *error);

/* One line without its newline; release it with free(). */
char *simulation_to_json(const struct simulation *result);

#endif
