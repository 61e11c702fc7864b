/*
 * Allocation and arrays. Running out of memory ends the program with status 1: that is always
 * safe for the jobs, and spares every caller a path that no test could reach.
 */
#ifndef QOS_MEMORY_H
#define QOS_MEMORY_H

#include <stddef.h>
#include <sys/param.h> /* MIN and MAX */

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member)                                                        \
	((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* Declares @item, a pointer to each element in turn. An empty array may be NULL. */
#define for_each(item, array, count)                                                               \
	for (__typeof__((array)[0]) *(item) = (count) ? (array) : NULL;                            \
	     (item) && (item) < (array) + (count); (item)++)

/*
 * These are calloc(), reallocarray() and strdup() that never return NULL, even for a count of 0.
 * Release the result with free().
 */
__attribute__((returns_nonnull)) void *memory_alloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_resize(void *block, size_t count, size_t size);
__attribute__((returns_nonnull)) char *memory_copy_text(const char *text);
/* Returns @block, which a library has allocated, or ends the program if it is NULL. */
__attribute__((returns_nonnull)) void *memory_require(void *block);

/*
 * Appends a zeroed element to a heap array that started as NULL and grows only this way, and
 * returns a pointer to it. Earlier elements may move. The count may be lowered at any time.
 */
#define ARRAY_PUSH(array, count)                                                                   \
	((array) = memory_grow((array), (count), sizeof(__typeof__(*(array)))), &(array)[(count)++])
__attribute__((returns_nonnull)) void *memory_grow(void *array, size_t count, size_t size);

/* These are qsort() and bsearch(), except that an empty array may be NULL. */
typedef int compare_function(const void *one, const void *other);
void array_sort(void *array, size_t count, size_t size, compare_function *compare);
void *array_search(const void *key, const void *array, size_t count, size_t size,
		   compare_function *compare);
/* Gives -1, 0 or 1 for two numbers, as a compare_function must. */
#define COMPARE(one, other) (((one) > (other)) - ((one) < (other)))

#endif
