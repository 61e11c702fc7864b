/*
 * A schema is a table that describes the members of a struct. One table serves to write the struct
 * as JSON, to read it back, and to copy it. A new member of a snapshot needs one row in the
 * schema_*.c file of its subject.
 */
#ifndef SNAPSHOT_SCHEMA_H
#define SNAPSHOT_SCHEMA_H

#include "base/arena.h"
#include "qos/memory.h"
#include "qos/optional.h"

enum field_type {
	FIELD_BOOL,
	FIELD_INT,
	FIELD_INT64,
	FIELD_OPT_BOOL,
	FIELD_OPT_INT,
	FIELD_OPT_REAL,
	FIELD_REAL,
	FIELD_OPT_XYZ,
	FIELD_TEXT,
	FIELD_SECRET,  /* text that is exported only with JSON_COMMAND_LINES */
	FIELD_KERNEL,  /* text that is exported only with JSON_KERNEL_NAMES */
	FIELD_ADDRESS, /* an opt_int, written as "0x..." */
	FIELD_TIME,    /* int64_t milliseconds since 1970, written as RFC 3339 */
	FIELD_ENUM,
	FIELD_INLINE,  /* a struct whose members are written as its parent's */
	FIELD_OBJECT,  /* a struct */
	FIELD_POINTER, /* to a struct, or NULL */
	FIELD_LIST,    /* a pointer and a count */
	FIELD_MAP,     /* a list, written as an object keyed by each element's first field */
};

struct schema_field {
	const char *key;
	enum field_type type;
	size_t offset;
	size_t count_offset;		/* of the size_t that counts a list or map */
	const struct schema *schema;	/* of a nested struct, or of an element */
	const struct enum_names *names; /* of an enum */
};

struct schema {
	size_t size;
	const struct schema_field *fields;
	size_t field_count;
};

/*
 * These macros make the rows. FIELD() uses the member's name as the key, and FIELD_NAMED() another;
 * for both, the member's C type decides how it is written, so the two cannot disagree. FIELD_AS()
 * states the type, FIELD_WORD() is for an enum, FIELD_STRUCT() for a nested struct, and
 * FIELD_ARRAY() for a pointer with a count.
 */
// clang-format off
#define TYPE_OF_FIELD(type, member) _Generic(((type *)0)->member, \
	bool: FIELD_BOOL, int: FIELD_INT, int64_t: FIELD_INT64, const char *: FIELD_TEXT, \
	struct opt_bool: FIELD_OPT_BOOL, struct opt_int: FIELD_OPT_INT, \
	struct opt_real: FIELD_OPT_REAL, double: FIELD_REAL, struct opt_xyz: FIELD_OPT_XYZ)
#define FIELD_NAMED(name, owner, member) \
	{ .key = (name), .type = TYPE_OF_FIELD(owner, member), .offset = offsetof(owner, member) }
#define FIELD(owner, member) FIELD_NAMED(#member, owner, member)
#define FIELD_AS(kind, name, owner, member) \
	{ .key = (name), .type = (kind), .offset = offsetof(owner, member) }
#define FIELD_WORD(owner, member, words) \
	{ .key = #member, .type = FIELD_ENUM, .offset = offsetof(owner, member), .names = &(words) }
#define FIELD_STRUCT(kind, owner, member, of) \
	{ .key = #member, .type = (kind), .offset = offsetof(owner, member), .schema = &(of) }
#define FIELD_ARRAY(kind, owner, member, count, of) \
	{ .key = #member, .type = (kind), .offset = offsetof(owner, member), \
	  .count_offset = offsetof(owner, count), .schema = &(of) }
#define SCHEMA(type, fields) { sizeof(type), (fields), ARRAY_SIZE(fields) }
#define ENUM_NAMES(words) { (words), ARRAY_SIZE(words) }
// clang-format on

extern const struct schema snapshot_schema, gpu_schema, process_schema, queue_schema, mqd_schema,
	rdma_schema, latency_series_schema, event_schema, governor_schema;
extern const struct schema service_schema, slo_schema;
extern const struct schema queue_head_schema, kernel_time_schema, gpu_load_schema;

/* These describe the elements of a FIELD_LIST of plain values. Their one field has no key. */
extern const struct schema int_schema, text_schema;

static inline bool schema_is_plain_value(const struct schema *schema)
{
	return !schema->fields[0].key;
}
extern const struct schema latency_stats_schema, verdict_schema;
extern const struct schema hold_schema, qp_schema, source_schema;

/* Copies a struct, and into @arena all that it points to. */
void schema_copy(const struct schema *schema, struct arena *arena, void *to, const void *from);

/* Returns any described struct as one line of JSON, as snapshot_to_json() does a snapshot. */
char *schema_to_json(const struct schema *schema, const void *object, unsigned secrets);
/* Fills in a zeroed struct from JSON, using @arena. After a failure it may be partly filled. */
bool schema_from_json(const struct schema *schema, struct arena *arena, void *object,
		      const char *text, size_t length, struct error *error);

#endif
