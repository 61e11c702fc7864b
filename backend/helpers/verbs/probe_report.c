#include "helpers/verbs/probe_report.h"

#include <stdlib.h>

#include "base/percentile.h"
#include "qos/clock.h"
#include "snapshot/schema.h"

static const char *const mode_words[] = { "loopback", "client", "server" };
const struct enum_names probe_mode_names = ENUM_NAMES(mode_words);

static const struct schema_field times_fields[] = {
	FIELD(struct probe_times, round_trips), FIELD(struct probe_times, min_us),
	FIELD(struct probe_times, p50_us),	FIELD(struct probe_times, p90_us),
	FIELD(struct probe_times, p99_us),	FIELD(struct probe_times, max_us),
};
static const struct schema times_schema = SCHEMA(struct probe_times, times_fields);

static const struct schema_field qp_fields[] = {
	FIELD(struct probe_qp, lqpn),
	FIELD(struct probe_qp, rqpn),
	FIELD_WORD(struct probe_qp, state, qp_state_names),
	FIELD_STRUCT(FIELD_INLINE, struct probe_qp, times, times_schema),
};
static const struct schema probe_qp_schema = SCHEMA(struct probe_qp, qp_fields);

static const struct schema_field failure_fields[] = {
	FIELD(struct probe_failure, step),	  FIELD(struct probe_failure, cause),
	FIELD(struct probe_failure, lqpn),	  FIELD(struct probe_failure, completion_status),
	FIELD(struct probe_failure, vendor_code),
};
static const struct schema failure_schema = SCHEMA(struct probe_failure, failure_fields);

static const struct schema_field report_fields[] = {
	FIELD_WORD(struct probe_report, mode, probe_mode_names),
	FIELD(struct probe_report, device),
	FIELD(struct probe_report, port),
	FIELD(struct probe_report, link_layer),
	FIELD(struct probe_report, gid),
	FIELD(struct probe_report, gid_index),
	FIELD(struct probe_report, lid),
	FIELD(struct probe_report, mtu_bytes),
	FIELD(struct probe_report, peer),
	FIELD(struct probe_report, size_bytes),
	FIELD_STRUCT(FIELD_INLINE, struct probe_report, times, times_schema),
	FIELD_ARRAY(FIELD_LIST, struct probe_report, qps, qp_count, probe_qp_schema),
	FIELD_STRUCT(FIELD_POINTER, struct probe_report, failure, failure_schema),
};
static const struct schema report_schema = SCHEMA(struct probe_report, report_fields);

struct probe_report *probe_report_new(void)
{
	struct probe_report *report = memory_alloc(1, sizeof(*report));

	report->arena = memory_alloc(1, sizeof(*report->arena));
	return report;
}

void probe_report_free(struct probe_report *report)
{
	arena_clear(report->arena);
	free(report->arena);
	free(report);
}

char *probe_report_to_json(const struct probe_report *report)
{
	return schema_to_json(&report_schema, report, false);
}

static int compare_times(const void *one, const void *other)
{
	return COMPARE(*(const int64_t *)one, *(const int64_t *)other);
}

static struct opt_real percentile_us(const int64_t *sorted_ns, size_t count, double percent)
{
	int64_t rank = percentile_rank(percent, (int64_t)count);

	return known_real((double)sorted_ns[rank - 1] / NS_PER_US);
}

struct probe_times probe_report_summarize_times(int64_t *times_ns, size_t count)
{
	if (!times_ns || !count)
		return (struct probe_times){ .round_trips = (int64_t)count };
	array_sort(times_ns, count, sizeof(*times_ns), compare_times);
	return (struct probe_times){
		.round_trips = (int64_t)count,
		.min_us = percentile_us(times_ns, count, 0),
		.p50_us = percentile_us(times_ns, count, 50),
		.p90_us = percentile_us(times_ns, count, 90),
		.p99_us = percentile_us(times_ns, count, 99),
		.max_us = percentile_us(times_ns, count, 100),
	};
}
