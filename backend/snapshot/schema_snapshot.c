/*
 * The JSON keys and enum words of a whole snapshot, its sources and its events (qos/snapshot.h), as
 * tables that snapshot/schema.h explains. Keys and words are public: scripts and recordings depend
 * on them.
 *
 * snapshot/schema.h declares the tables, and qos/snapshot.h declares the lists of words that other
 * files use. json_read.c, json_write.c and schema_copy.c walk the tables, which are constant, so
 * any thread may use them.
 */
#include "qos/snapshot.h"
#include "snapshot/schema.h"

static const char *const source_state_words[] = { "unavailable", "stale", "ok" };
const struct enum_names source_state_names = ENUM_NAMES(source_state_words);

static const char *const event_level_words[] = { "info", "warning", "error" };
const struct enum_names event_level_names = ENUM_NAMES(event_level_words);

static const struct schema_field int_fields[] = { { .type = FIELD_INT } };
const struct schema int_schema = SCHEMA(int, int_fields);

static const struct schema_field text_fields[] = { { .type = FIELD_TEXT } };
const struct schema text_schema = SCHEMA(const char *, text_fields);

static const struct schema_field source_fields[] = {
	FIELD(struct source_status, name),
	FIELD_WORD(struct source_status, state, source_state_names),
	FIELD(struct source_status, reason),
	FIELD(struct source_status, age_ms),
};
const struct schema source_schema = SCHEMA(struct source_status, source_fields);

static const struct schema_field event_fields[] = {
	FIELD_AS(FIELD_TIME, "time", struct event, time_ms),
	FIELD_WORD(struct event, level, event_level_names),
	FIELD(struct event, kind),
	FIELD(struct event, pid),
	FIELD(struct event, text),
};
const struct schema event_schema = SCHEMA(struct event, event_fields);

static const struct schema_field snapshot_fields[] = {
	FIELD(struct snapshot, schema),
	FIELD_AS(FIELD_TIME, "time", struct snapshot, time_ms),
	FIELD(struct snapshot, host),
	FIELD(struct snapshot, simulated),
	FIELD_ARRAY(FIELD_MAP, struct snapshot, sources, source_count, source_schema),
	FIELD_ARRAY(FIELD_LIST, struct snapshot, gpus, gpu_count, gpu_schema),
	FIELD_ARRAY(FIELD_LIST, struct snapshot, processes, process_count, process_schema),
	FIELD_ARRAY(FIELD_LIST, struct snapshot, services, service_count, service_schema),
	FIELD_STRUCT(FIELD_OBJECT, struct snapshot, rdma, rdma_schema),
	FIELD_ARRAY(FIELD_LIST, struct snapshot, latency, latency_count, latency_series_schema),
	FIELD_ARRAY(FIELD_LIST, struct snapshot, verdicts, verdict_count, verdict_schema),
	FIELD_STRUCT(FIELD_POINTER, struct snapshot, governor, governor_schema),
	FIELD_ARRAY(FIELD_LIST, struct snapshot, events, event_count, event_schema),
};
const struct schema snapshot_schema = SCHEMA(struct snapshot, snapshot_fields);
