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

struct policy_terms {
	enum policy_kind kind;
	int64_t limits_ns[METRIC_COUNT]; /* 0 for a metric without an SLO */
	double allowed_misses;		 /* as a share of the requests */
	int64_t linger_ns;
	int64_t toggle_ns; /* the cost to assume until one has been measured */
};

bool terms_parse_kind(const char *text, enum policy_kind *kind, struct error *error);

/* Of several on one metric, the one about the most requests counts. */
void terms_set_slos(struct policy_terms *terms, const struct slo *slos, size_t count);
/* Sets the SLOs and the linger. */
bool terms_read(const struct settings *settings, struct policy_terms *terms, struct error *error);
bool terms_have_slo(const struct policy_terms *terms);

/* @latency_ns over the metric's limit; 0 if there is none. */
double terms_ratio(const struct policy_terms *terms, enum metric metric, double latency_ns);

/* How long a governed job runs in every 30 s, at least. */
int64_t terms_min_run_ns(const struct settings *settings, size_t ranks, bool has_qps);

#endif
