/*
 * Parses a snapshot from JSON, as the tables of snapshot/schema.h describe it. Recordings and the
 * admin socket's replies are read this way. Unknown keys are skipped and missing ones stay unknown,
 * so that different releases can read each other's snapshots.
 *
 * qos/snapshot.h declares snapshot_from_json(). The admin client, the reader of recordings and the
 * reader of a capture's queue pairs call it. It keeps no state, so any thread may.
 */
#include <ctype.h>
#include <json.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/timestamp.h"
#include "qos/clock.h"
#include "qos/limits.h"
#include "qos/text.h"
#include "snapshot/draft.h"
#include "snapshot/schema.h"

/*
 * Numbers beyond a quarter of the range of int64_t are not accepted. That leaves room to add or
 * subtract up to four of them without overflow.
 */
#define LARGEST_INT (INT64_MAX / 4)

struct json_reader {
	struct arena *arena;
	const char *bad_key; /* the innermost key whose value could not be read */
};

static bool read_members(struct json_reader *reader, const struct schema *schema, json_object *json,
			 char *object);

static bool read_int(json_object *json, int64_t largest, int64_t *value)
{
	*value = json_object_get_int64(json);
	return json_object_is_type(json, json_type_int) && *value >= -largest && *value <= largest;
}

static bool read_real(json_object *json, struct opt_real *real)
{
	*real = known_real(json_object_get_double(json));
	return isfinite(real->value) && (json_object_is_type(json, json_type_double) ||
					 json_object_is_type(json, json_type_int));
}

static bool read_time(const char *text, int64_t *time_ms)
{
	struct timespec time;

	if (!timestamp_parse(text, TIMESTAMP_RFC3339, &time))
		return false;
	*time_ms = time.tv_sec * MS_PER_S + time.tv_nsec / NS_PER_MS;
	return true;
}

/*
 * Returns the enum value that @text names. A later release may write a name that this one does not
 * know. Such a name gives the value 0, so that the snapshot can still be read.
 */
static unsigned read_enum(const struct enum_names *names, const char *text)
{
	for (unsigned value = 0; value < names->count; value++)
		if (names->words[value] && strcasecmp(names->words[value], text) == 0)
			return value;
	return 0;
}

static bool read_string(struct json_reader *reader, const struct schema_field *field,
			const char *text, void *member)
{
	uint64_t address;

	if (field->type == FIELD_TIME)
		return read_time(text, member);
	if (field->type == FIELD_ADDRESS) {
		if (!text_to_u64(text, 16, &address))
			return false;
		*(struct opt_int *)member = known_int((int64_t)address);
	} else if (field->type == FIELD_ENUM) {
		*(unsigned *)member = read_enum(field->names, text);
	} else {
		*(const char **)member = arena_text(reader->arena, text);
	}
	return true;
}

static char *make_array(struct json_reader *reader, const struct schema_field *field, char *owner,
			size_t count)
{
	char *elements = arena_array(reader->arena, count, field->schema->size);

	*(void **)(owner + field->offset) = elements;
	*(size_t *)(owner + field->count_offset) = count;
	return elements;
}

static bool read_list(struct json_reader *reader, const struct schema_field *field,
		      json_object *json, char *owner)
{
	size_t count = json_object_array_length(json);
	char *elements = make_array(reader, field, owner, count);

	for (size_t i = 0; i < count; i++)
		if (!read_members(reader, field->schema, json_object_array_get_idx(json, i),
				  elements + i * field->schema->size))
			return false;
	return true;
}

static bool read_map(struct json_reader *reader, const struct schema_field *field,
		     json_object *json, char *owner)
{
	char *element = make_array(reader, field, owner, (size_t)json_object_object_length(json));

	json_object_object_foreach(json, key, value) {
		/* In a map, the JSON key is the value of the element's first field, a string. */
		*(const char **)(element + field->schema->fields[0].offset) =
			arena_text(reader->arena, key);
		if (!read_members(reader, field->schema, value, element))
			return false;
		element += field->schema->size;
	}
	return true;
}

static bool read_value(struct json_reader *reader, const struct schema_field *field,
		       json_object *json, char *owner)
{
	void *member = owner + field->offset;
	int64_t number;

	switch (field->type) {
	case FIELD_BOOL:
		*(bool *)member = json_object_get_boolean(json);
		return json_object_is_type(json, json_type_boolean);
	case FIELD_OPT_BOOL:
		*(struct opt_bool *)member = known_bool(json_object_get_boolean(json));
		return json_object_is_type(json, json_type_boolean);
	case FIELD_INT:
		if (!read_int(json, INT_MAX, &number))
			return false;
		*(int *)member = (int)number;
		return true;
	case FIELD_INT64:
		return read_int(json, LARGEST_INT, member);
	case FIELD_OPT_INT:
		if (!read_int(json, INT64_MAX, &number))
			return false;
		*(struct opt_int *)member =
			llabs(number) <= LARGEST_INT ? known_int(number) : (struct opt_int){ 0 };
		return true;
	case FIELD_OPT_REAL:
		return read_real(json, member);
	case FIELD_POINTER:
		*(void **)member = arena_alloc(reader->arena, field->schema->size);
		return read_members(reader, field->schema, json, *(void **)member);
	case FIELD_INLINE:
	case FIELD_OBJECT:
		return read_members(reader, field->schema, json, member);
	case FIELD_LIST:
		return json_object_is_type(json, json_type_array) &&
		       read_list(reader, field, json, owner);
	case FIELD_MAP:
		return json_object_is_type(json, json_type_object) &&
		       read_map(reader, field, json, owner);
	default:
		return json_object_is_type(json, json_type_string) &&
		       read_string(reader, field, json_object_get_string(json), member);
	}
}

static bool read_members(struct json_reader *reader, const struct schema *schema, json_object *json,
			 char *object)
{
	if (!json_object_is_type(json, json_type_object))
		return false;
	for_each(field, schema->fields, schema->field_count) {
		json_object *value = json;

		if (field->type != FIELD_INLINE)
			json_object_object_get_ex(json, field->key, &value);
		if (value && !read_value(reader, field, value, object)) {
			reader->bad_key = reader->bad_key ? reader->bad_key : field->key;
			return false;
		}
	}
	return true;
}

static bool is_blank(const char *text, size_t length)
{
	for_each(byte, text, length)
		if (!isspace((unsigned char)*byte))
			return false;
	return true;
}

static json_object *parse_json(const char *text, size_t length, struct error *error)
{
	json_tokener *tokener = memory_require(json_tokener_new_ex(LIMIT_JSON_DEPTH));
	json_object *json = json_tokener_parse_ex(tokener, text, (int)MIN(length, INT_MAX));
	enum json_tokener_error cause = json_tokener_get_error(tokener);
	/* json_tokener_get_parse_end() is newer than RHEL 8's json-c. */
	size_t used = (size_t)tokener->char_offset;

	json_tokener_free(tokener);
	if (json && !is_blank(text + used, length - used)) {
		json_object_put(json);
		error_set(error, STATUS_FAILED, "more follows the JSON, without a line feed");
		return NULL;
	}
	if (cause == json_tokener_continue)
		error_set(error, STATUS_FAILED, "the JSON is cut off");
	else if (cause == json_tokener_error_depth)
		error_set(error, STATUS_FAILED, "the JSON is nested deeper than the limit of %d",
			  LIMIT_JSON_DEPTH);
	else if (!json)
		error_set(error, STATUS_FAILED, "not JSON (%s)", json_tokener_error_desc(cause));
	return json;
}

static bool read_snapshot(json_object *json, struct snapshot *draft, struct error *error)
{
	struct json_reader reader = { .arena = draft->arena };

	/* draft_new() set the current schema number. Clearing it exposes JSON that has none. */
	draft->schema = 0;
	bool succeeded = read_members(&reader, &snapshot_schema, json, (char *)draft);

	if (draft->schema > SNAPSHOT_SCHEMA)
		return error_set(error, STATUS_FAILED,
				 "it has schema %d and this release reads %d; upgrade gputop-qos",
				 draft->schema, SNAPSHOT_SCHEMA);
	if (draft->schema != SNAPSHOT_SCHEMA)
		return error_set(error, STATUS_FAILED,
				 "not a gputop-qos snapshot: no \"schema\": 1");
	if (!succeeded)
		return error_set(error, STATUS_FAILED, "\"%s\" has a value of the wrong kind",
				 reader.bad_key);
	draft_sort_processes(draft);
	draft_sort_qps(&draft->rdma);
	return true;
}

const struct snapshot *snapshot_from_json(const char *text, size_t length, struct error *error)
{
	json_object *json = parse_json(text, length, error);

	if (!json)
		return NULL;
	struct snapshot *draft = draft_new();
	bool succeeded = read_snapshot(json, draft, error);

	json_object_put(json);
	if (succeeded)
		return draft;
	snapshot_release(draft);
	return NULL;
}
