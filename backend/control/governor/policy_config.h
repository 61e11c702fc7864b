/*
 * What the policy is asked to achieve, in the form that it computes with: which policy to use, and
 * the SLOs as one limit for each metric. The live governor and the simulator both make it from the
 * settings.
 */
#ifndef CONTROL_GOVERNOR_POLICY_CONFIG_H
#define CONTROL_GOVERNOR_POLICY_CONFIG_H

#include "qos/slo.h"

/* The values of --governor. docs/governor.md describes each policy. */
enum policy_kind {
	POLICY_OFF,
	POLICY_AUTO,
	POLICY_GATE,
	POLICY_PACE,
	POLICY_ACTIVITY,
	POLICY_GAUGE,
	POLICY_DUTY,
	POLICY_KINDS
};
extern const struct enum_names policy_names;

struct policy_config {
	enum policy_kind kind;
	int64_t limits_ns[METRIC_COUNT]; /* 0 for a metric without an SLO */
	double allowed_misses;		 /* the share of requests that may exceed a limit */
	int64_t linger_ns;		 /* how long jobs stay suspended after the last request */
	int64_t toggle_ns;		 /* the cost of a toggle, until one has been measured */
};

/* Parses the name of a policy, in either letter case. */
bool policy_config_parse_kind(const char *text, enum policy_kind *kind, struct error *error);

/* Sets the limits and allowed_misses. On each metric, the SLO of highest percentile counts. */
void policy_config_set_slos(struct policy_config *config, const struct slo *slos, size_t count);
/* Sets the SLOs and linger_ns from @settings. It fails on a bad --slo. */
bool policy_config_read(const struct settings *settings, struct policy_config *config,
			struct error *error);
bool policy_config_has_slo(const struct policy_config *config);

/* Returns @latency_ns divided by the metric's limit, or 0 if the metric has none. */
double policy_config_slo_ratio(const struct policy_config *config, enum metric metric,
			       double latency_ns);

/* Returns the least time for which a governed job of that kind runs in every 30 s. */
int64_t policy_config_min_run_ns(const struct settings *settings, bool has_several_ranks,
				 bool has_qps);

#endif
