/*
 * Makes a deep copy of a struct by walking its table.
 *
 * snapshot/schema.h declares schema_copy(). Its callers are mostly sources, which copy their
 * results into a new snapshot on the sampler thread. It keeps no state, so any thread may call it
 * with an arena of its own.
 */
#include <string.h>

#include "snapshot/schema.h"

static void copy_pointees(const struct schema *schema, struct arena *arena, char *object);

static void *copy_array(const struct schema *schema, struct arena *arena, const char *from,
			size_t count)
{
	char *to = arena_array(arena, count, schema->size);

	for (size_t i = 0; i < count; i++)
		schema_copy(schema, arena, to + i * schema->size, from + i * schema->size);
	return to;
}

/* Copies what one member of @object points to into @arena, and points the member at the copy. */
static void copy_pointee(const struct schema_field *field, struct arena *arena, char *object)
{
	void *member = object + field->offset;

	switch (field->type) {
	case FIELD_TEXT:
	case FIELD_SECRET:
	case FIELD_KERNEL:
		*(const char **)member = arena_text(arena, *(const char **)member);
		break;
	case FIELD_INLINE:
	case FIELD_OBJECT:
		copy_pointees(field->schema, arena, member);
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

static void copy_pointees(const struct schema *schema, struct arena *arena, char *object)
{
	for_each(field, schema->fields, schema->field_count)
		copy_pointee(field, arena, object);
}

void schema_copy(const struct schema *schema, struct arena *arena, void *to, const void *from)
{
	memmove(to, from, schema->size);
	copy_pointees(schema, arena, to);
}
