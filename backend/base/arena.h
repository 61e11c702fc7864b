/* Many small allocations that are released together. A zeroed arena is an empty one. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stddef.h>

#include "qos/error.h"

struct arena {
	struct arena_chunk *chunks;
};

/* Zeroed. */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t size);
/* A zeroed array to which ARENA_PUSH() can append; NULL if @count is 0. */
void *arena_array(struct arena *arena, size_t count, size_t size);

/* Copies through text_clean(). NULL stays NULL. */
const char *arena_text(struct arena *arena, const char *text);
PRINTF_LIKE(2) const char *arena_format(struct arena *arena, const char *format, ...);

/* Like ARRAY_PUSH(), for an array that started as NULL or came from arena_array(). */
#define ARENA_PUSH(arena, array, count)                                                            \
	((array) = arena_grow((arena), (array), (count), sizeof(__typeof__(*(array)))),            \
	 &(array)[(count)++])
__attribute__((returns_nonnull)) void *arena_grow(struct arena *arena, void *array, size_t count,
						  size_t size);

/* Releases everything, and leaves the arena empty and usable. */
void arena_clear(struct arena *arena);

#endif
