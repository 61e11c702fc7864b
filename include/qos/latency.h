/*
 * The online service's latency in a snapshot. There is one series for each metric of each source,
 * such as a log file or a metrics page.
 */
#ifndef QOS_LATENCY_H
#define QOS_LATENCY_H

#include <stddef.h>

#include "qos/error.h"
#include "qos/optional.h"

#define LATENCY_MAX_BINS 16

enum metric {
	METRIC_REQUEST, /* the time of a whole request */
	METRIC_TTFT,	/* the time to its first token */
	METRIC_TPOT,	/* the time per output token */
	METRIC_COUNT
};
extern const struct enum_names metric_names;

struct latency_stats {
	int64_t count;
	struct opt_real mean_ms, p50_ms, p99_ms;
};

/* Says how well one service level objective (SLO) is met over the window. */
struct slo_status {
	const char *objective; /* "p99<80ms" */
	struct opt_real percent, limit_ms;
	struct opt_real value_ms;	    /* that percentile */
	struct opt_real attainment_percent; /* the share within the limit */
	/* These count the requests since the snapshot before, so that a history can add them up. */
	struct opt_int recent_requests;
	struct opt_real recent_attainment_percent;
	struct opt_bool met;
	const char *note; /* why something is unknown or rough; may be NULL */
};

struct latency_bin {
	struct opt_real above_ms, up_to_ms; /* a server's last bucket has no upper bound */
	int64_t count;
};

struct latency_series {
	const char *source;
	const char *service; /* the name of the one service that it counts for, or else NULL */
	enum metric metric;
	struct latency_stats window; /* of all samples in the sliding window */
	/*
	 * `running` has the samples from while the offline jobs ran, and `held` those from while
	 * one was held. Samples of unknown time, and those that span a suspend or resume, are in
	 * neither. Each covers the window before its own newest sample, whose age is given.
	 */
	struct latency_stats running, held;
	struct opt_int running_age_ms, held_age_ms;
	struct latency_stats recent; /* since the snapshot before: one point of a chart */
	int64_t bad_lines;
	const char *family;		  /* its name on a metrics page */
	struct opt_int in_flight, queued; /* requests; in_flight includes the queued ones */
	struct slo_status *slos;
	size_t slo_count;
	struct latency_bin *distribution; /* of the window, rising */
	size_t bin_count;
};

/* These return whether @text is valid for --latency, --latency-regex and --latency-metric. */
bool latency_check_source(const char *text, struct error *error);
bool latency_check_regex(const char *text, struct error *error);
bool latency_check_metric(const char *text, struct error *error);

#endif
