/*
 * The JSON keys and enum words of a queue's head, a kernel's time and a process's load
 * (qos/work.h), as tables that snapshot/schema.h explains and declares. Keys and words are public:
 * scripts and recordings depend on them.
 */
#include "qos/work.h"
#include "snapshot/schema.h"

static const char *const packet_type_words[] = { "other", "dispatch", "barrier" };
const struct enum_names packet_type_names = ENUM_NAMES(packet_type_words);

static const struct schema_field head_fields[] = {
	FIELD_WORD(struct queue_head, type, packet_type_names),
	FIELD(struct queue_head, age_ms),
	FIELD_AS(FIELD_KERNEL, "kernel", struct queue_head, kernel),
	FIELD(struct queue_head, grid),
	FIELD(struct queue_head, waits_for),
	FIELD(struct queue_head, waits_for_queue),
};
const struct schema queue_head_schema = SCHEMA(struct queue_head, head_fields);

static const struct schema_field kernel_fields[] = {
	FIELD_AS(FIELD_KERNEL, "name", struct kernel_time, name),
	FIELD(struct kernel_time, percent),
};
const struct schema kernel_time_schema = SCHEMA(struct kernel_time, kernel_fields);

static const struct schema_field load_fields[] = {
	FIELD(struct gpu_load, gpu_id),
	FIELD(struct gpu_load, demand_percent),
	FIELD(struct gpu_load, overlap_percent),
	FIELD(struct gpu_load, share_percent),
};
const struct schema gpu_load_schema = SCHEMA(struct gpu_load, load_fields);
