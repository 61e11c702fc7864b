/* The online service's latency: one series for each metric of each source. */
#ifndef QOS_LATENCY_H
#define QOS_LATENCY_H

#include <stddef.h>

#include "qos/optional.h"

enum metric {
	METRIC_REQUEST,
	METRIC_TTFT,
	METRIC_TPOT,
	METRIC_COUNT
};
extern const struct enum_names metric_names;

struct latency_stats {
	int64_t count;
	struct opt_real mean_ms, p50_ms, p99_ms;
};

struct latency_series {
	const char *source;
	enum metric metric;
	struct latency_stats window;
	/*
	 * These leave out samples of unknown time, and those that span a toggle. Each covers the
	 * window before its own newest sample, whose age is given.
	 */
	struct latency_stats running, held;
	struct opt_int running_age_ms, held_age_ms;
	struct latency_stats recent; /* since the snapshot before: one point of a chart */
	int64_t bad_lines;
};

#endif
