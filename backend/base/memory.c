/* Allocation that cannot fail, and growing, sorting and searching arrays: see qos/memory.h. */
#include "qos/memory.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "qos/error.h"

void *memory_require(void *block)
{
	if (!block)
		errx(STATUS_FAILED, "out of memory");
	return block;
}

void *memory_alloc(size_t count, size_t size)
{
	return memory_require(calloc(MAX(count, 1), size));
}

void *memory_resize(void *block, size_t count, size_t size)
{
	return memory_require(reallocarray(block, MAX(count, 1), size));
}

char *memory_copy_text(const char *text)
{
	return memory_require(strdup(text));
}

void *memory_grow(void *array, size_t count, size_t size)
{
	/* The capacity is always a power of two, so it need not be stored. */
	if ((count & (count - 1)) == 0)
		array = memory_resize(array, count * 2, size);
	memset((char *)array + count * size, 0, size);
	return array;
}

void array_sort(void *array, size_t count, size_t size, compare_function *compare)
{
	size_t in_order = 1;

	/* The kernel's lists are mostly in order already, and qsort() would still copy them. */
	for (char *item = array; in_order < count && compare(item, item + size) <= 0; item += size)
		in_order++;
	if (in_order < count)
		qsort(array, count, size, compare);
}

void *array_search(const void *key, const void *array, size_t count, size_t size,
		   compare_function *compare)
{
	return count ? bsearch(key, array, count, size, compare) : NULL;
}
