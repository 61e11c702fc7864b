/*
 * The JSON keys and enum words of a GPU (qos/gpu.h), as tables that snapshot/schema.h explains.
 * Keys and words are public: scripts and recordings depend on them.
 *
 * snapshot/schema.h declares the tables, and qos/gpu.h declares the lists of words that other files
 * use. json_read.c, json_write.c and schema_copy.c walk the tables, which are constant, so any
 * thread may use them.
 */
#include "qos/gpu.h"
#include "snapshot/schema.h"

static const char *const scheduler_words[] = { NULL, "cpsch", "mes", "none" };
const struct enum_names scheduler_names = ENUM_NAMES(scheduler_words);

static const struct schema_field slot_fields[] = {
	FIELD(struct gpu_slot, xcc),
	FIELD(struct gpu_slot, pipe),
	FIELD(struct gpu_slot, queue),
	FIELD(struct gpu_slot, active),
	FIELD(struct gpu_slot, pid),
	FIELD(struct gpu_slot, queue_id),
	FIELD(struct gpu_slot, rptr),
	FIELD(struct gpu_slot, wptr),
	FIELD(struct gpu_slot, backlog_packets),
};
static const struct schema slot_schema = SCHEMA(struct gpu_slot, slot_fields);

static const struct schema_field entry_fields[] = {
	FIELD(struct runlist_entry, pid),
	FIELD(struct runlist_entry, pasid),
	FIELD(struct runlist_entry, compute_queues),
	FIELD(struct runlist_entry, sdma_queues),
};
static const struct schema entry_schema = SCHEMA(struct runlist_entry, entry_fields);

static const struct schema_field gpu_fields[] = {
	FIELD(struct gpu, index),
	FIELD(struct gpu, node),
	FIELD(struct gpu, card),
	FIELD(struct gpu, gpu_id),
	FIELD(struct gpu, pci),
	FIELD(struct gpu, partition),
	FIELD(struct gpu, name),
	FIELD(struct gpu, gfx),
	FIELD_AS(FIELD_ADDRESS, "device_id", struct gpu, device_id),
	FIELD(struct gpu, render_minor),
	FIELD(struct gpu, cus),
	FIELD(struct gpu, xccs),
	FIELD_AS(FIELD_ADDRESS, "capability", struct gpu, capability),
	FIELD_WORD(struct gpu, scheduler, scheduler_names),
	FIELD(struct gpu, compute_queues),
	FIELD(struct gpu, queue_slots),
	FIELD(struct gpu, processes),
	FIELD(struct gpu, process_slots),
	FIELD(struct gpu, oversubscribed),
	FIELD(struct gpu, has_runlist),
	FIELD(struct gpu, vram_total_bytes),
	FIELD(struct gpu, vram_used_bytes),
	FIELD(struct gpu, card_vram_total_bytes),
	FIELD(struct gpu, card_vram_used_bytes),
	FIELD(struct gpu, busy_percent),
	FIELD(struct gpu, power_watts),
	FIELD(struct gpu, power_cap_watts),
	FIELD(struct gpu, temperature_celsius),
	FIELD_ARRAY(FIELD_LIST, struct gpu, slots, slot_count, slot_schema),
	FIELD_ARRAY(FIELD_LIST, struct gpu, runlist, runlist_count, entry_schema),
};
const struct schema gpu_schema = SCHEMA(struct gpu, gpu_fields);
