/*
 * An arena allocator: many small allocations that are all released together. Each snapshot keeps
 * its data in one. A zeroed arena is an empty one. An arena has no lock.
 */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stddef.h>

#include "qos/error.h"

struct arena {
	struct arena_chunk *chunks;
};

/* Returns zeroed memory that lives until arena_clear(). */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t size);
/* Returns a zeroed array to which ARENA_PUSH() can append, or NULL if @count is 0. */
void *arena_array(struct arena *arena, size_t count, size_t size);

/* Returns a copy of @text that has passed through text_clean(), or NULL for NULL. */
const char *arena_text(struct arena *arena, const char *text);
/* Returns formatted and cleaned text, cut off at 1023 bytes. */
PRINTF_LIKE(2) const char *arena_format(struct arena *arena, const char *format, ...);

/*
 * Appends a zeroed element, as ARRAY_PUSH() does, to an array that started as NULL or came from
 * arena_array(). It gives a pointer to the element. Earlier elements may move.
 */
#define ARENA_PUSH(arena, array, count)                                                            \
	((array) = arena_grow((arena), (array), (count), sizeof(__typeof__(*(array)))),            \
	 &(array)[(count)++])
__attribute__((returns_nonnull)) void *arena_grow(struct arena *arena, void *array, size_t count,
						  size_t size);

/* Releases everything, and leaves the arena empty and usable. */
void arena_clear(struct arena *arena);

#endif
