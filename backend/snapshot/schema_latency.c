/*
 * The JSON keys and enum words of a latency series (qos/latency.h), as tables that
 * snapshot/schema.h explains. Keys and words are public: scripts and recordings depend on them.
 *
 * snapshot/schema.h declares the tables, and qos/latency.h declares the lists of words that other
 * files use. json_read.c, json_write.c and schema_copy.c walk the tables, which are constant, so
 * any thread may use them.
 */
#include "qos/latency.h"
#include "snapshot/schema.h"

static const char *const metric_words[] = { "request", "ttft", "tpot" };
const struct enum_names metric_names = ENUM_NAMES(metric_words);

static const struct schema_field stats_fields[] = {
	FIELD(struct latency_stats, count),
	FIELD(struct latency_stats, mean_ms),
	FIELD(struct latency_stats, p50_ms),
	FIELD(struct latency_stats, p99_ms),
};
const struct schema latency_stats_schema = SCHEMA(struct latency_stats, stats_fields);

static const struct schema_field slo_fields[] = {
	FIELD(struct slo_status, objective),
	FIELD(struct slo_status, percent),
	FIELD(struct slo_status, limit_ms),
	FIELD(struct slo_status, value_ms),
	FIELD(struct slo_status, attainment_percent),
	FIELD(struct slo_status, recent_requests),
	FIELD(struct slo_status, recent_attainment_percent),
	FIELD(struct slo_status, met),
	FIELD(struct slo_status, note),
};
const struct schema slo_schema = SCHEMA(struct slo_status, slo_fields);

static const struct schema_field bin_fields[] = {
	FIELD(struct latency_bin, above_ms),
	FIELD(struct latency_bin, up_to_ms),
	FIELD(struct latency_bin, count),
};
static const struct schema bin_schema = SCHEMA(struct latency_bin, bin_fields);

static const struct schema_field series_fields[] = {
	FIELD(struct latency_series, source),
	FIELD(struct latency_series, service),
	FIELD_WORD(struct latency_series, metric, metric_names),
	FIELD_STRUCT(FIELD_INLINE, struct latency_series, window, latency_stats_schema),
	FIELD_STRUCT(FIELD_OBJECT, struct latency_series, running, latency_stats_schema),
	FIELD_STRUCT(FIELD_OBJECT, struct latency_series, held, latency_stats_schema),
	FIELD_STRUCT(FIELD_OBJECT, struct latency_series, recent, latency_stats_schema),
	FIELD(struct latency_series, running_age_ms),
	FIELD(struct latency_series, held_age_ms),
	FIELD(struct latency_series, bad_lines),
	FIELD(struct latency_series, family),
	FIELD(struct latency_series, in_flight),
	FIELD(struct latency_series, queued),
	FIELD_ARRAY(FIELD_LIST, struct latency_series, slos, slo_count, slo_schema),
	FIELD_ARRAY(FIELD_LIST, struct latency_series, distribution, bin_count, bin_schema),
};
const struct schema latency_series_schema = SCHEMA(struct latency_series, series_fields);
