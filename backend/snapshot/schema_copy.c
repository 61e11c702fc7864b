#include <string.h>

#include "snapshot/schema.h"

static void own_members(const struct schema *schema, struct arena *arena, char *object);

static void *copy_array(const struct schema *schema, struct arena *arena, const char *from,
			size_t count)
{
	char *to = arena_array(arena, count, schema->size);

	for (size_t i = 0; i < count; i++)
		schema_copy(schema, arena, to + i * schema->size, from + i * schema->size);
	return to;
}

static void own_member(const struct schema_field *field, struct arena *arena, char *object)
{
	void *member = object + field->offset;

	switch (field->type) {
	case FIELD_TEXT:
	case FIELD_SECRET:
		*(const char **)member = arena_text(arena, *(const char **)member);
		break;
	case FIELD_INLINE:
	case FIELD_OBJECT:
		own_members(field->schema, arena, member);
		break;
	case FIELD_POINTER:
		*(void **)member = copy_array(field->schema, arena, *(void **)member,
					      *(void **)member != NULL);
		break;
	case FIELD_LIST:
	case FIELD_MAP:
		*(void **)member = copy_array(field->schema, arena, *(void **)member,
					      *(size_t *)(object + field->count_offset));
		break;
	default:
		break;
	}
}

static void own_members(const struct schema *schema, struct arena *arena, char *object)
{
	for_each(field, schema->fields, schema->field_count)
		own_member(field, arena, object);
}

void schema_copy(const struct schema *schema, struct arena *arena, void *to, const void *from)
{
	memmove(to, from, schema->size);
	own_members(schema, arena, to);
}
