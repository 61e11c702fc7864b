/* The JSON of `inspect --json`, as tables that snapshot/schema.h explains. Its keys are public. */
#include "qos/inspect.h"
#include "snapshot/schema.h"

static const char *const situation_words[] = {
	"held",	       "evicted", "ended", "kernel",	  "barrier", "waiting",
	"long-kernel", "stopped", "idle",  "progressing", "unknown",
};
const struct enum_names situation_names = ENUM_NAMES(situation_words);

static const struct schema_field queue_fields[] = {
	FIELD(struct queue, id),
	FIELD(struct queue, gpu_id),
	FIELD(struct queue, waiting_packets),
	FIELD_STRUCT(FIELD_POINTER, struct queue, head, queue_head_schema),
};
static const struct schema inspected_queue_schema = SCHEMA(struct queue, queue_fields);

static const struct schema_field process_fields[] = {
	FIELD_NAMED("pid", struct process, id.pid),
	FIELD(struct process, rank),
	FIELD(struct process, name),
	FIELD(struct process, user),
	FIELD(struct process, job),
	FIELD(struct process, demand_percent),
	FIELD_STRUCT(FIELD_POINTER, struct process, hold, hold_schema),
	FIELD(struct process, evicted_ms),
	FIELD_ARRAY(FIELD_LIST, struct process, queues, queue_count, inspected_queue_schema),
	FIELD_ARRAY(FIELD_LIST, struct process, kernels, kernel_count, kernel_time_schema),
};
static const struct schema process_part_schema = SCHEMA(struct process, process_fields);

static const struct schema_field inspected_fields[] = {
	FIELD_STRUCT(FIELD_INLINE, struct inspected_process, process, process_part_schema),
	FIELD_WORD(struct inspected_process, situation, situation_names),
	FIELD(struct inspected_process, newly_evicted_ms),
	FIELD_ARRAY(FIELD_LIST, struct inspected_process, qps, qp_count, qp_schema),
};
static const struct schema inspected_schema = SCHEMA(struct inspected_process, inspected_fields);

static const struct schema_field inspection_fields[] = {
	FIELD(struct inspection, schema),
	FIELD_AS(FIELD_TIME, "time", struct inspection, time_ms),
	FIELD(struct inspection, host),
	FIELD(struct inspection, simulated),
	FIELD(struct inspection, watched_ms),
	FIELD_ARRAY(FIELD_LIST, struct inspection, processes, process_count, inspected_schema),
	FIELD_ARRAY(FIELD_LIST, struct inspection, events, event_count, event_schema),
	FIELD_ARRAY(FIELD_MAP, struct inspection, problems, problem_count, source_schema),
	FIELD(struct inspection, summary),
};
static const struct schema inspection_schema = SCHEMA(struct inspection, inspection_fields);

char *inspection_to_json(const struct inspection *inspection)
{
	return schema_to_json(&inspection_schema, inspection, JSON_KERNEL_NAMES);
}
