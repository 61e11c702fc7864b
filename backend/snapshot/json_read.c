/*
 * Parses a snapshot from JSON, as the tables of snapshot/schema.h describe it. Recordings and the
 * admin socket's replies are read this way. Unknown keys are skipped and missing ones stay unknown,
 * so that different releases can read each other's snapshots.
 *
 * qos/snapshot.h declares snapshot_from_json(). The admin client, the reader of recordings and the
 * reader of a capture's queue pairs call it. It keeps no state, so any thread may.
 */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/json_span.h"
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
/* Every key of the schemas fits into this with room to spare, so a key that is cut matches none. */
#define KEY_SIZE 64
/*
 * A snapshot may take this many times the size of its JSON in memory, and some spare bytes. Those
 * that we write stay below that, because they spell out every key.
 */
#define MAX_GROWTH 2
#define SPARE_BYTES (8 * MIB)
/* Sources are looked up by name one by one, so showing them costs the square of their number. */
#define MAX_SOURCES 1024

struct json_reader {
	struct arena *arena;
	const char *bad_key; /* the innermost key whose value could not be read */
	size_t bytes_left;   /* how much more memory the snapshot may take */
	bool is_too_large;
};

static bool read_members(struct json_reader *reader, const struct schema *schema,
			 struct json_span json, char *object);
static bool read_value(struct json_reader *reader, const struct schema_field *field,
		       struct json_span json, char *owner);

/* An entry as short as {} becomes a whole struct, so the text's length alone bounds too little. */
static bool reserve_memory(struct json_reader *reader, size_t count, size_t size)
{
	reader->is_too_large |= count > reader->bytes_left / size;
	if (!reader->is_too_large)
		reader->bytes_left -= count * size;
	return !reader->is_too_large;
}

static bool read_int(struct json_span json, int64_t largest, int64_t *value)
{
	return json_span_read_int(json, value) && *value >= -largest && *value <= largest;
}

static const char *read_text(struct json_reader *reader, struct json_span json)
{
	size_t size = json_span_length(json);

	if (!reserve_memory(reader, 1, size))
		return "";
	char *text = arena_alloc(reader->arena, size);

	json_span_copy(json, text, size);
	text_clean(text);
	return text;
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

static bool read_string(const struct schema_field *field, const char *text, void *member)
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
		*(const char **)member = text;
	}
	return true;
}

static bool read_xyz(struct json_span json, struct opt_xyz *size)
{
	struct json_span element;

	size->known = json.kind == SPAN_ARRAY;
	for_each(value, size->value, ARRAY_SIZE(size->value))
		size->known = size->known && json_span_next_element(&json, &element) &&
			      read_int(element, LARGEST_INT, value);
	return size->known;
}

/* Takes the next item off a list or map. Only that of a map has a @key. */
static bool next_item(struct json_span *items, struct json_span *key, struct json_span *value)
{
	return items->kind == SPAN_OBJECT ? json_span_next_member(items, key, value)
					  : json_span_next_element(items, value);
}

static bool read_items(struct json_reader *reader, const struct schema_field *field,
		       struct json_span json, char *owner)
{
	struct json_span key = { 0 }, value;
	size_t count = 0;

	for (struct json_span rest = json; next_item(&rest, &key, &value);)
		count++;
	if (!reserve_memory(reader, count, field->schema->size))
		return false;
	char *element = arena_array(reader->arena, count, field->schema->size);

	*(void **)(owner + field->offset) = element;
	*(size_t *)(owner + field->count_offset) = count;
	for (; next_item(&json, &key, &value); element += field->schema->size) {
		/* In a map, the JSON key is the value of the element's first field, a string. */
		if (field->type == FIELD_MAP)
			*(const char **)(element + field->schema->fields[0].offset) =
				read_text(reader, key);
		if (schema_is_plain_value(field->schema)
			    ? !read_value(reader, field->schema->fields, value, element)
			    : !read_members(reader, field->schema, value, element))
			return false;
	}
	return true;
}

static bool read_value(struct json_reader *reader, const struct schema_field *field,
		       struct json_span json, char *owner)
{
	void *member = owner + field->offset;
	int64_t number;
	double real;

	switch (field->type) {
	case FIELD_BOOL:
		*(bool *)member = json.kind == SPAN_TRUE;
		return json.kind == SPAN_TRUE || json.kind == SPAN_FALSE;
	case FIELD_OPT_BOOL:
		*(struct opt_bool *)member = known_bool(json.kind == SPAN_TRUE);
		return json.kind == SPAN_TRUE || json.kind == SPAN_FALSE;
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
		if (!json_span_read_real(json, &real))
			return false;
		*(struct opt_real *)member = known_real(real);
		return true;
	case FIELD_REAL:
		return json_span_read_real(json, member);
	case FIELD_OPT_XYZ:
		return read_xyz(json, member);
	case FIELD_POINTER:
		if (!reserve_memory(reader, 1, field->schema->size))
			return false;
		*(void **)member = arena_alloc(reader->arena, field->schema->size);
		return read_members(reader, field->schema, json, *(void **)member);
	case FIELD_OBJECT:
		return read_members(reader, field->schema, json, member);
	case FIELD_LIST:
		return json.kind == SPAN_ARRAY && read_items(reader, field, json, owner);
	case FIELD_MAP:
		return json.kind == SPAN_OBJECT && read_items(reader, field, json, owner);
	default:
		return json.kind == SPAN_STRING &&
		       read_string(field, read_text(reader, json), member);
	}
}

/* Returns the field named @key, or NULL. The offset of an inline struct is added on the way. */
static const struct schema_field *find_field(const struct schema *schema, const char *key,
					     size_t *owner_offset)
{
	for_each(field, schema->fields, schema->field_count) {
		if (field->type != FIELD_INLINE) {
			if (field->key[0] == key[0] && strcmp(field->key, key) == 0)
				return field;
			continue;
		}
		const struct schema_field *inner = find_field(field->schema, key, owner_offset);

		if (inner) {
			*owner_offset += field->offset;
			return inner;
		}
	}
	return NULL;
}

/* Reading goes on after a bad value, since a later "schema" may be what explains it. */
static bool read_members(struct json_reader *reader, const struct schema *schema,
			 struct json_span json, char *object)
{
	struct json_span key, value;
	bool succeeded = true;

	if (json.kind != SPAN_OBJECT)
		return false;
	while (json_span_next_member(&json, &key, &value)) {
		char name[KEY_SIZE];
		size_t offset = 0;

		if (value.kind == SPAN_NULL)
			continue;
		json_span_copy(key, name, sizeof(name));
		const struct schema_field *field = find_field(schema, name, &offset);

		if (field && !read_value(reader, field, value, object + offset)) {
			reader->bad_key = reader->bad_key ? reader->bad_key : field->key;
			succeeded = false;
		}
	}
	return succeeded;
}

bool schema_from_json(const struct schema *schema, struct arena *arena, void *object,
		      const char *text, size_t length, struct error *error)
{
	struct json_reader reader = { .arena = arena,
				      .bytes_left = MAX_GROWTH * length + SPARE_BYTES };
	struct json_span json;

	if (!json_span_parse(text, length, &json, error))
		return false;
	if (read_members(&reader, schema, json, object) && !reader.is_too_large)
		return true;
	if (reader.bad_key && !reader.is_too_large)
		return error_set(error, STATUS_FAILED, "\"%s\" has a value of the wrong kind",
				 reader.bad_key);
	return error_set(error, STATUS_FAILED, "it is no object, or takes too much memory");
}

static bool read_snapshot(struct json_span json, struct snapshot *draft, struct error *error)
{
	struct json_reader reader = {
		.arena = draft->arena,
		.bytes_left = MAX_GROWTH * json_span_length(json) + SPARE_BYTES,
	};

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
	if (reader.is_too_large)
		return error_set(error, STATUS_FAILED,
				 "its entries are so many and so empty that they pass the limit of "
				 "%d times its size in memory",
				 MAX_GROWTH);
	if (draft->source_count > MAX_SOURCES)
		return error_set(error, STATUS_FAILED, "it has more than the limit of %d sources",
				 MAX_SOURCES);
	if (!succeeded)
		return error_set(error, STATUS_FAILED, "\"%s\" has a value of the wrong kind",
				 reader.bad_key);
	draft_sort_processes(draft);
	draft_sort_qps(&draft->rdma);
	return true;
}

const struct snapshot *snapshot_from_json(const char *text, size_t length, struct error *error)
{
	struct json_span json;

	if (!json_span_parse(text, length, &json, error))
		return NULL;
	struct snapshot *draft = draft_new();

	if (read_snapshot(json, draft, error))
		return draft;
	snapshot_release(draft);
	return NULL;
}
