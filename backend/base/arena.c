#include "base/arena.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"

#define CHUNK_BYTES 16000

struct arena_chunk {
	struct arena_chunk *next;
	size_t used, size;
	max_align_t bytes[];
};

static struct arena_chunk *add_chunk(struct arena_chunk **place, size_t size)
{
	struct arena_chunk *chunk = memory_alloc(1, sizeof(*chunk) + size);

	chunk->size = size;
	chunk->next = *place;
	*place = chunk;
	return chunk;
}

void *arena_alloc(struct arena *arena, size_t size)
{
	struct arena_chunk *chunk = arena->chunks;

	size = roundup(size, alignof(max_align_t));
	/* A large block gets a chunk of its own, behind the one that still has room. */
	if (chunk && size > CHUNK_BYTES / 4)
		chunk = add_chunk(&chunk->next, size);
	else if (!chunk || size > chunk->size - chunk->used)
		chunk = add_chunk(&arena->chunks, MAX(size, CHUNK_BYTES));
	chunk->used += size;
	return (char *)chunk->bytes + chunk->used - size;
}

void *arena_array(struct arena *arena, size_t count, size_t size)
{
	size_t capacity = 1;

	while (capacity < count)
		capacity *= 2;
	return count ? arena_alloc(arena, capacity * size) : NULL;
}

void *arena_grow(struct arena *arena, void *array, size_t count, size_t size)
{
	/* The capacity is the count rounded up to a power of two, so it need not be stored. */
	if ((count & (count - 1)) != 0) {
		memset((char *)array + count * size, 0, size);
		return array;
	}
	void *larger = arena_alloc(arena, MAX(count * 2, 1) * size);

	return count ? memcpy(larger, array, count * size) : larger;
}

const char *arena_text(struct arena *arena, const char *text)
{
	if (!text)
		return NULL;
	size_t size = strlen(text) + 1;
	char *copy = memcpy(arena_alloc(arena, size), text, size);

	text_clean(copy);
	return copy;
}

const char *arena_format(struct arena *arena, const char *format, ...)
{
	char text[1024];
	va_list arguments;

	va_start(arguments, format);
	text_vformat(text, sizeof(text), format, arguments);
	va_end(arguments);
	return arena_text(arena, text);
}

void arena_clear(struct arena *arena)
{
	while (arena->chunks) {
		struct arena_chunk *chunk = arena->chunks;

		arena->chunks = chunk->next;
		free(chunk);
	}
}
