/*
 * Writes a snapshot, or any struct that a table of snapshot/schema.h describes, as JSON. This is
 * the output of --json, and each line of a recording. An unknown value is written as null.
 *
 * qos/snapshot.h declares snapshot_to_json(), and snapshot/schema.h declares schema_to_json(). The
 * commands call them on the main thread, the admin server on the control thread, and the recorder
 * on its own thread. The text is written directly, since a tree would take many times its size.
 */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/timestamp.h"
#include "qos/snapshot.h"
#include "qos/text.h"
#include "snapshot/schema.h"

struct json_writer {
	char *text;
	size_t length, capacity;
	unsigned secrets; /* bits of enum json_secret */
};

static void write_members(struct json_writer *writer, const struct schema_field *fields,
			  size_t count, const char *object);
static void write_value(struct json_writer *writer, const struct schema_field *field,
			const char *owner);

static void write_bytes(struct json_writer *writer, const char *bytes, size_t count)
{
	if (writer->length + count >= writer->capacity) {
		writer->capacity = 2 * (writer->length + count) + 1;
		writer->text = memory_resize(writer->text, writer->capacity, 1);
	}
	memcpy(writer->text + writer->length, bytes, count);
	writer->length += count;
	writer->text[writer->length] = '\0';
}

static void write_plain(struct json_writer *writer, const char *text)
{
	write_bytes(writer, text, strlen(text));
}

/* Writes the comma that every item needs but the first of its array or object. */
static void begin_item(struct json_writer *writer)
{
	if (!strchr("[{", writer->text[writer->length - 1]))
		write_plain(writer, ",");
}

static void write_escape(struct json_writer *writer, char byte)
{
	static const char bytes[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
	const char *known = strchr(bytes, byte);
	char text[8];

	if (known)
		text_format(text, sizeof(text), "\\%c", letters[known - bytes]);
	else
		text_format(text, sizeof(text), "\\u%04x", (unsigned)byte);
	write_plain(writer, text);
}

static void write_text(struct json_writer *writer, const char *text)
{
	write_plain(writer, text ? "\"" : "null");
	if (!text)
		return;
	while (*text) {
		const char *start = text;

		while ((unsigned char)*text >= ' ' && *text != '"' && *text != '\\')
			text++;
		write_bytes(writer, start, (size_t)(text - start));
		if (*text)
			write_escape(writer, *text++);
	}
	write_plain(writer, "\"");
}

static void write_key(struct json_writer *writer, const char *key)
{
	begin_item(writer);
	write_text(writer, key ? key : "");
	write_plain(writer, ":");
}

static void write_int(struct json_writer *writer, struct opt_int number)
{
	char text[32] = "null";

	if (number.known)
		text_format(text, sizeof(text), "%" PRId64, number.value);
	write_plain(writer, text);
}

static void write_bool(struct json_writer *writer, struct opt_bool flag)
{
	if (flag.known)
		write_plain(writer, flag.value ? "true" : "false");
	else
		write_plain(writer, "null");
}

static void write_real(struct json_writer *writer, struct opt_real number)
{
	char text[32] = "null";

	/* Twelve digits keep all that was measured, without the noise of binary fractions. */
	if (number.known && isfinite(number.value))
		text_format(text, sizeof(text), "%.12g", number.value);
	write_plain(writer, text);
}

static void write_xyz(struct json_writer *writer, const struct opt_xyz *size)
{
	write_plain(writer, size->known ? "[" : "null");
	if (!size->known)
		return;
	for_each(value, size->value, ARRAY_SIZE(size->value)) {
		begin_item(writer);
		write_int(writer, known_int(*value));
	}
	write_plain(writer, "]");
}

static void write_address(struct json_writer *writer, struct opt_int address)
{
	char text[32];

	text_format(text, sizeof(text), "0x%" PRIx64, (uint64_t)address.value);
	write_text(writer, address.known ? text : NULL);
}

static void write_object(struct json_writer *writer, const struct schema_field *fields,
			 size_t count, const void *object)
{
	write_plain(writer, object ? "{" : "null");
	if (!object)
		return;
	write_members(writer, fields, count, object);
	write_plain(writer, "}");
}

static void write_array(struct json_writer *writer, const struct schema_field *field,
			const char *owner)
{
	const struct schema *schema = field->schema;
	const char *element = *(const char *const *)(owner + field->offset);
	size_t count = *(const size_t *)(owner + field->count_offset);
	bool is_map = field->type == FIELD_MAP;

	write_plain(writer, is_map ? "{" : "[");
	for (; count--; element += schema->size) {
		if (is_map)
			write_key(writer,
				  *(const char *const *)(element + schema->fields[0].offset));
		else
			begin_item(writer);
		if (schema_is_plain_value(schema))
			write_value(writer, schema->fields, element);
		else
			write_object(writer, schema->fields + is_map, schema->field_count - is_map,
				     element);
	}
	write_plain(writer, is_map ? "}" : "]");
}

static void write_value(struct json_writer *writer, const struct schema_field *field,
			const char *owner)
{
	const void *member = owner + field->offset;

	switch (field->type) {
	case FIELD_BOOL:
		write_bool(writer, known_bool(*(const bool *)member));
		break;
	case FIELD_INT:
		write_int(writer, known_int(*(const int *)member));
		break;
	case FIELD_INT64:
		write_int(writer, known_int(*(const int64_t *)member));
		break;
	case FIELD_OPT_BOOL:
		write_bool(writer, *(const struct opt_bool *)member);
		break;
	case FIELD_OPT_INT:
		write_int(writer, *(const struct opt_int *)member);
		break;
	case FIELD_OPT_REAL:
		write_real(writer, *(const struct opt_real *)member);
		break;
	case FIELD_REAL:
		write_real(writer, known_real(*(const double *)member));
		break;
	case FIELD_OPT_XYZ:
		write_xyz(writer, member);
		break;
	case FIELD_TEXT:
	case FIELD_SECRET:
	case FIELD_KERNEL:
		write_text(writer, *(const char *const *)member);
		break;
	case FIELD_ADDRESS:
		write_address(writer, *(const struct opt_int *)member);
		break;
	case FIELD_TIME:
		write_text(writer, timestamp_format(*(const int64_t *)member).text);
		break;
	case FIELD_ENUM:
		write_text(writer, enum_word(field->names, *(const unsigned *)member));
		break;
	case FIELD_LIST:
	case FIELD_MAP:
		write_array(writer, field, owner);
		break;
	case FIELD_POINTER:
		write_object(writer, field->schema->fields, field->schema->field_count,
			     *(const void *const *)member);
		break;
	case FIELD_INLINE:
	case FIELD_OBJECT:
		write_object(writer, field->schema->fields, field->schema->field_count, member);
		break;
	}
}

static bool is_withheld(const struct json_writer *writer, const struct schema_field *field)
{
	return (field->type == FIELD_SECRET && !(writer->secrets & JSON_COMMAND_LINES)) ||
	       (field->type == FIELD_KERNEL && !(writer->secrets & JSON_KERNEL_NAMES));
}

static void write_members(struct json_writer *writer, const struct schema_field *fields,
			  size_t count, const char *object)
{
	for_each(field, fields, count) {
		if (field->type == FIELD_INLINE) {
			write_members(writer, field->schema->fields, field->schema->field_count,
				      object + field->offset);
		} else if (!is_withheld(writer, field)) {
			write_key(writer, field->key);
			write_value(writer, field, object);
		}
	}
}

char *schema_to_json(const struct schema *schema, const void *object, unsigned secrets)
{
	struct json_writer writer = { .secrets = secrets };

	write_object(&writer, schema->fields, schema->field_count, object);
	return writer.text;
}

unsigned snapshot_secrets_wanted(const struct settings *settings)
{
	return (settings->command_lines ? JSON_COMMAND_LINES : 0U) |
	       (settings->kernels ? JSON_KERNEL_NAMES : 0U);
}

char *snapshot_to_json(const struct snapshot *snapshot, unsigned secrets)
{
	return schema_to_json(&snapshot_schema, snapshot, secrets);
}
