/*
 * The JSON keys and enum words of a queue and its descriptor (qos/queue.h), as tables that
 * snapshot/schema.h explains. Keys and words are public: scripts and recordings depend on them.
 *
 * snapshot/schema.h declares the tables, and qos/queue.h declares the lists of words that other
 * files use. json_read.c, json_write.c and schema_copy.c walk the tables, which are constant, so
 * any thread may use them.
 */
#include "qos/queue.h"
#include "snapshot/schema.h"

static const char *const queue_type_words[] = { NULL, "compute", "sdma" };
const struct enum_names queue_type_names = ENUM_NAMES(queue_type_words);

static const struct schema_field dump_fields[] = {
	FIELD(struct mqd_dump, words),
	FIELD(struct mqd_dump, words_before),
};
static const struct schema dump_schema = SCHEMA(struct mqd_dump, dump_fields);

static const struct schema_field mqd_fields[] = {
	FIELD(struct mqd, layout),
	FIELD(struct mqd, format),
	FIELD(struct mqd, age_ms),
	FIELD(struct mqd, copies),
	FIELD(struct mqd, changed_ms),
	FIELD_AS(FIELD_ADDRESS, "address", struct mqd, address),
	FIELD(struct mqd, active),
	FIELD(struct mqd, vmid),
	FIELD(struct mqd, pipe_priority),
	FIELD(struct mqd, queue_priority),
	FIELD(struct mqd, doorbell),
	FIELD(struct mqd, rptr),
	FIELD(struct mqd, wptr),
	FIELD(struct mqd, packets_read),
	FIELD_AS(FIELD_ADDRESS, "read_address", struct mqd, read_address),
	FIELD_AS(FIELD_ADDRESS, "write_address", struct mqd, write_address),
	FIELD(struct mqd, cu_masked),
	FIELD(struct mqd, cus),
	FIELD_AS(FIELD_ADDRESS, "save_area", struct mqd, save_area),
	FIELD(struct mqd, save_area_bytes),
	FIELD(struct mqd, saved_wave_bytes),
	FIELD_AS(FIELD_ADDRESS, "error", struct mqd, error),
	FIELD(struct mqd, sdma_engine),
	FIELD(struct mqd, sdma_slot),
	FIELD(struct mqd, grid_x),
	FIELD(struct mqd, grid_y),
	FIELD(struct mqd, grid_z),
	FIELD(struct mqd, workgroup_x),
	FIELD(struct mqd, workgroup_y),
	FIELD(struct mqd, workgroup_z),
	FIELD_AS(FIELD_ADDRESS, "kernel_address", struct mqd, kernel_address),
	FIELD_ARRAY(FIELD_LIST, struct mqd, dumps, dump_count, dump_schema),
};
const struct schema mqd_schema = SCHEMA(struct mqd, mqd_fields);

static const struct schema_field queue_fields[] = {
	FIELD(struct queue, id),
	FIELD(struct queue, context),
	FIELD(struct queue, gpu_id),
	FIELD_WORD(struct queue, type, queue_type_names),
	FIELD_AS(FIELD_ADDRESS, "ring_base", struct queue, ring_base),
	FIELD(struct queue, ring_bytes),
	FIELD(struct queue, in_runlist),
	FIELD(struct queue, read_index),
	FIELD(struct queue, write_index),
	FIELD(struct queue, packets_per_s),
	FIELD(struct queue, backlog_packets),
	FIELD(struct queue, fill_percent),
	FIELD_STRUCT(FIELD_POINTER, struct queue, mqd, mqd_schema),
	FIELD(struct queue, waiting_packets),
	FIELD_STRUCT(FIELD_POINTER, struct queue, head, queue_head_schema),
};
const struct schema queue_schema = SCHEMA(struct queue, queue_fields);
