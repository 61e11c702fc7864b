/*
 * The JSON keys and enum words of the governor's status (qos/governor.h), as tables that
 * snapshot/schema.h explains. Keys and words are public: scripts and recordings depend on them.
 *
 * snapshot/schema.h declares the tables, and qos/governor.h declares the lists of words that other
 * files use. json_read.c, json_write.c and schema_copy.c walk the tables, which are constant, so
 * any thread may use them.
 */
#include "qos/governor.h"
#include "snapshot/schema.h"

static const char *const state_words[] = { "off", "waiting", "running", "holding", "backing-off" };
const struct enum_names governor_state_names = ENUM_NAMES(state_words);

static const struct schema_field job_fields[] = {
	FIELD(struct governed_job, pid),	  FIELD(struct governed_job, title),
	FIELD(struct governed_job, governed),	  FIELD(struct governed_job, reason),
	FIELD(struct governed_job, kept_percent), FIELD(struct governed_job, held_ms),
};
static const struct schema job_schema = SCHEMA(struct governed_job, job_fields);

static const struct schema_field bucket_fields[] = {
	FIELD(struct toggle_bucket, le_us),
	FIELD(struct toggle_bucket, count),
};
static const struct schema bucket_schema = SCHEMA(struct toggle_bucket, bucket_fields);

static const struct schema_field governor_fields[] = {
	FIELD(struct governor_status, policy),
	FIELD(struct governor_status, acting),
	FIELD_WORD(struct governor_status, state, governor_state_names),
	FIELD(struct governor_status, reason),
	FIELD(struct governor_status, alarm),
	FIELD(struct governor_status, pid),
	FIELD(struct governor_status, dry_run),
	FIELD(struct governor_status, in_flight),
	FIELD(struct governor_status, kept_percent),
	FIELD(struct governor_status, toggles_per_s),
	FIELD(struct governor_status, toggle_ms),
	FIELD(struct governor_status, governed_ms),
	FIELD(struct governor_status, held_ms),
	FIELD(struct governor_status, toggles),
	FIELD(struct governor_status, toggle_sum_us),
	FIELD(struct governor_status, failures),
	FIELD_ARRAY(FIELD_LIST, struct governor_status, toggle_buckets, toggle_bucket_count,
		    bucket_schema),
	FIELD_ARRAY(FIELD_LIST, struct governor_status, jobs, job_count, job_schema),
};
const struct schema governor_schema = SCHEMA(struct governor_status, governor_fields);
