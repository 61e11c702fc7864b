/*
 * Writes a snapshot, or any struct that a table of snapshot/schema.h describes, as JSON. This is
 * the output of --json, and each line of a recording. An unknown value is written as null.
 *
 * qos/snapshot.h declares snapshot_to_json(), and snapshot/schema.h declares schema_to_json(). The
 * commands call them on the main thread, the admin server on the control thread, and the recorder
 * on its own thread.
 */
#include <inttypes.h>
#include <json.h>
#include <math.h>

#include "base/timestamp.h"
#include "qos/snapshot.h"
#include "qos/text.h"
#include "snapshot/schema.h"

static void write_members(json_object *into, const struct schema_field *fields, size_t count,
			  const char *object, bool with_secrets);

/* json-c writes a NULL object as null. */
static json_object *write_text(const char *text)
{
	return text ? memory_require(json_object_new_string(text)) : NULL;
}

static json_object *write_int(struct opt_int number)
{
	return number.known ? memory_require(json_object_new_int64(number.value)) : NULL;
}

static json_object *write_bool(struct opt_bool flag)
{
	return flag.known ? memory_require(json_object_new_boolean(flag.value)) : NULL;
}

static json_object *write_real(struct opt_real number)
{
	char text[32];

	if (!number.known || !isfinite(number.value))
		return NULL;
	/* Twelve digits keep all that was measured, without the noise of binary fractions. */
	text_format(text, sizeof(text), "%.12g", number.value);
	return memory_require(json_object_new_double_s(number.value, text));
}

static json_object *write_address(struct opt_int address)
{
	char text[32];

	text_format(text, sizeof(text), "0x%" PRIx64, (uint64_t)address.value);
	return address.known ? write_text(text) : NULL;
}

static json_object *write_object(const struct schema_field *fields, size_t count,
				 const void *object, bool with_secrets)
{
	if (!object)
		return NULL;
	json_object *json = memory_require(json_object_new_object());

	write_members(json, fields, count, object, with_secrets);
	return json;
}

static json_object *write_array(const struct schema_field *field, const char *owner,
				bool with_secrets)
{
	const struct schema *schema = field->schema;
	const char *element = *(const char *const *)(owner + field->offset);
	size_t count = *(const size_t *)(owner + field->count_offset);
	bool is_map = field->type == FIELD_MAP;
	json_object *json =
		memory_require(is_map ? json_object_new_object() : json_object_new_array());

	for (; count--; element += schema->size) {
		json_object *value =
			write_object(schema->fields + is_map, schema->field_count - is_map, element,
				     with_secrets);

		if (is_map)
			json_object_object_add(
				json, *(const char *const *)(element + schema->fields[0].offset),
				value);
		else
			json_object_array_add(json, value);
	}
	return json;
}

static json_object *write_value(const struct schema_field *field, const char *owner,
				bool with_secrets)
{
	const void *member = owner + field->offset;

	switch (field->type) {
	case FIELD_BOOL:
		return write_bool(known_bool(*(const bool *)member));
	case FIELD_INT:
		return write_int(known_int(*(const int *)member));
	case FIELD_INT64:
		return write_int(known_int(*(const int64_t *)member));
	case FIELD_OPT_BOOL:
		return write_bool(*(const struct opt_bool *)member);
	case FIELD_OPT_INT:
		return write_int(*(const struct opt_int *)member);
	case FIELD_OPT_REAL:
		return write_real(*(const struct opt_real *)member);
	case FIELD_TEXT:
	case FIELD_SECRET:
		return write_text(*(const char *const *)member);
	case FIELD_ADDRESS:
		return write_address(*(const struct opt_int *)member);
	case FIELD_TIME:
		return write_text(timestamp_format(*(const int64_t *)member).text);
	case FIELD_ENUM:
		return write_text(enum_word(field->names, *(const unsigned *)member));
	case FIELD_LIST:
	case FIELD_MAP:
		return write_array(field, owner, with_secrets);
	case FIELD_POINTER:
		member = *(const void *const *)member;
		break;
	case FIELD_INLINE:
	case FIELD_OBJECT:
		break;
	}
	return write_object(field->schema->fields, field->schema->field_count, member,
			    with_secrets);
}

static void write_members(json_object *into, const struct schema_field *fields, size_t count,
			  const char *object, bool with_secrets)
{
	for_each(field, fields, count) {
		if (field->type == FIELD_INLINE)
			write_members(into, field->schema->fields, field->schema->field_count,
				      object + field->offset, with_secrets);
		else if (field->type != FIELD_SECRET || with_secrets)
			json_object_object_add_ex(
				into, field->key, write_value(field, object, with_secrets),
				JSON_C_OBJECT_ADD_KEY_IS_NEW | JSON_C_OBJECT_KEY_IS_CONSTANT);
	}
}

char *schema_to_json(const struct schema *schema, const void *object, bool with_secrets)
{
	json_object *json = write_object(schema->fields, schema->field_count, object, with_secrets);
	const char *text = json_object_to_json_string_ext(
		json, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE);
	char *copy = memory_copy_text(memory_require((void *)text));

	json_object_put(json);
	return copy;
}

char *snapshot_to_json(const struct snapshot *snapshot, bool with_commands)
{
	return schema_to_json(&snapshot_schema, snapshot, with_commands);
}
