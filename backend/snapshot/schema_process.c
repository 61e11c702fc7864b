/*
 * The JSON keys and enum words of a GPU process (qos/process.h), as tables that snapshot/schema.h
 * explains. Keys and words are public: scripts and recordings depend on them.
 *
 * snapshot/schema.h declares the tables, and qos/process.h declares the lists of words that other
 * files use. json_read.c, json_write.c and schema_copy.c walk the tables, which are constant, so
 * any thread may use them.
 */
#include "qos/process.h"
#include "snapshot/schema.h"

static const char *const role_words[] = { "none", "online", "offline" };
const struct enum_names role_names = ENUM_NAMES(role_words);

static const char *const state_words[] = {
	"unknown", "busy", "idle", "stalled", "held", "off-runlist",
};
const struct enum_names process_state_names = ENUM_NAMES(state_words);

static const struct schema_field hold_fields[] = {
	FIELD(struct hold, by),	     FIELD(struct hold, kind),	     FIELD(struct hold, ours),
	FIELD(struct hold, claims),  FIELD(struct hold, holder_pid), FIELD(struct hold, queues),
	FIELD(struct hold, held_ms), FIELD(struct hold, left_ms),
};
const struct schema hold_schema = SCHEMA(struct hold, hold_fields);

static const struct schema_field ancestor_fields[] = {
	FIELD_NAMED("pid", struct ancestor, id.pid),
	FIELD_NAMED("start_ticks", struct ancestor, id.start_time),
	FIELD(struct ancestor, name),
	FIELD_AS(FIELD_SECRET, "command", struct ancestor, command),
	FIELD(struct ancestor, user),
	FIELD(struct ancestor, uid),
};
static const struct schema ancestor_schema = SCHEMA(struct ancestor, ancestor_fields);

static const struct schema_field process_fields[] = {
	FIELD_NAMED("pid", struct process, id.pid),
	FIELD_NAMED("start_ticks", struct process, id.start_time),
	FIELD(struct process, name),
	FIELD_AS(FIELD_SECRET, "command", struct process, command),
	FIELD(struct process, user),
	FIELD(struct process, uid),
	FIELD(struct process, cgroup),
	FIELD_ARRAY(FIELD_LIST, struct process, ancestors, ancestor_count, ancestor_schema),
	FIELD(struct process, job),
	FIELD(struct process, launcher_pid),
	FIELD(struct process, rank),
	FIELD(struct process, world_size),
	FIELD_WORD(struct process, role, role_names),
	FIELD(struct process, service),
	FIELD_WORD(struct process, state, process_state_names),
	FIELD(struct process, state_ms),
	FIELD_STRUCT(FIELD_POINTER, struct process, hold, hold_schema),
	FIELD(struct process, vram_bytes),
	FIELD(struct process, evicted_ms),
	FIELD(struct process, packets_per_s),
	FIELD(struct process, backlog_packets),
	FIELD(struct process, demand_percent),
	FIELD(struct process, share_percent),
	FIELD_ARRAY(FIELD_LIST, struct process, loads, load_count, gpu_load_schema),
	FIELD_ARRAY(FIELD_LIST, struct process, kernels, kernel_count, kernel_time_schema),
	FIELD_ARRAY(FIELD_LIST, struct process, queues, queue_count, queue_schema),
};
const struct schema process_schema = SCHEMA(struct process, process_fields);
