/* What the policies are asked to achieve. */
#ifndef CONTROL_GOVERNOR_POLICY_CONFIG_H
#define CONTROL_GOVERNOR_POLICY_CONFIG_H

#include "qos/slo.h"

enum policy_kind {
	POLICY_OFF,
	POLICY_AUTO,
	POLICY_GATE,
	POLICY_PACE,
	POLICY_GAUGE,
	POLICY_DUTY,
	POLICY_KINDS
};
extern const struct enum_names policy_names;

struct policy_config {
	enum policy_kind kind;
	int64_t limits_ns[METRIC_COUNT]; /* 0 for a metric without an SLO */
	double allowed_misses;		 /* as a share of the requests */
	int64_t linger_ns;
	int64_t toggle_ns; /* the cost to assume until one has been measured */
};

bool policy_config_parse_kind(const char *text, enum policy_kind *kind, struct error *error);

/* Of several on one metric, the one about the most requests counts. */
void policy_config_set_slos(struct policy_config *terms, const struct slo *slos, size_t count);
/* Sets the SLOs and the linger. */
bool policy_config_read(const struct settings *settings, struct policy_config *terms,
			struct error *error);
bool policy_config_has_slo(const struct policy_config *terms);

/* @latency_ns over the metric's limit; 0 if there is none. */
double policy_config_slo_ratio(const struct policy_config *terms, enum metric metric,
			       double latency_ns);

/* How long a governed job runs in every 30 s, at least. */
int64_t policy_config_min_run_ns(const struct settings *settings, size_t ranks, bool has_qps);

#endif
