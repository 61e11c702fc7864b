#include "qos/latency.h"
#include "snapshot/schema.h"

static const char *const metric_words[] = { "request", "ttft", "tpot" };
const struct enum_names metric_names = ENUM_NAMES(metric_words);

static const struct field stats_fields[] = {
	FIELD(struct latency_stats, count),
	FIELD(struct latency_stats, mean_ms),
	FIELD(struct latency_stats, p50_ms),
	FIELD(struct latency_stats, p99_ms),
};
static const struct schema stats_schema = SCHEMA(struct latency_stats, stats_fields);

static const struct field series_fields[] = {
	FIELD(struct latency_series, source),
	FIELD_WORD(struct latency_series, metric, metric_names),
	FIELD_STRUCT(FIELD_INLINE, struct latency_series, window, stats_schema),
	FIELD_STRUCT(FIELD_OBJECT, struct latency_series, running, stats_schema),
	FIELD_STRUCT(FIELD_OBJECT, struct latency_series, held, stats_schema),
	FIELD_STRUCT(FIELD_OBJECT, struct latency_series, recent, stats_schema),
	FIELD(struct latency_series, running_age_ms),
	FIELD(struct latency_series, held_age_ms),
	FIELD(struct latency_series, bad_lines),
};
const struct schema latency_series_schema = SCHEMA(struct latency_series, series_fields);
