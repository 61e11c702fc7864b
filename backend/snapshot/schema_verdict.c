/*
 * The JSON keys and enum words of a verdict on a hold (qos/verdict.h), as tables that
 * snapshot/schema.h explains. Keys and words are public: scripts and recordings depend on them.
 */
#include "qos/verdict.h"
#include "snapshot/schema.h"

static const char *const outcome_words[] = {
	"no-service", "no-difference", "too-few", "unclear", "slower", "helped",
};
const struct enum_names verdict_outcome_names = ENUM_NAMES(outcome_words);

static const struct schema_field service_fields[] = {
	FIELD(struct service_verdict, service),
	FIELD(struct service_verdict, source),
	FIELD_WORD(struct service_verdict, metric, metric_names),
	FIELD_WORD(struct service_verdict, outcome, verdict_outcome_names),
	FIELD_STRUCT(FIELD_OBJECT, struct service_verdict, before, latency_stats_schema),
	FIELD_STRUCT(FIELD_OBJECT, struct service_verdict, during, latency_stats_schema),
	FIELD(struct service_verdict, before_ms),
	FIELD(struct service_verdict, during_ms),
};
static const struct schema service_verdict_schema = SCHEMA(struct service_verdict, service_fields);

static const struct schema_field verdict_fields[] = {
	FIELD(struct verdict, pid),
	FIELD(struct verdict, job),
	FIELD_AS(FIELD_TIME, "time", struct verdict, time_ms),
	FIELD(struct verdict, ended),
	FIELD_WORD(struct verdict, outcome, verdict_outcome_names),
	FIELD(struct verdict, text),
	FIELD_ARRAY(FIELD_LIST, struct verdict, services, service_count, service_verdict_schema),
};
const struct schema verdict_schema = SCHEMA(struct verdict, verdict_fields);
