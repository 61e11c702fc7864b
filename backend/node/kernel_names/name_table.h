/*
 * Keeps each distinct kernel name of the node once, and gives it a short text that no other has.
 * That text is the name's label. Where several names share a label, as the instances of a long
 * template do, the words at which they part follow in brackets: "gemm_kernel<...> [half, 256]".
 */
#ifndef NODE_KERNEL_NAMES_NAME_TABLE_H
#define NODE_KERNEL_NAMES_NAME_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A zeroed one is empty. It frees its memory when its last name is released. */
struct name_table {
	void *tree; /* of struct table_name, for tsearch() */
	struct table_name **names;
	size_t count;
	size_t name_bytes;
	bool has_changed; /* since the texts were made */
};

/* Returns a reference to the name. @hash stands for the whole symbol. Both texts must be clean. */
struct table_name *name_table_add(struct name_table *table, uint64_t hash, const char *label,
				  const char *full_name);
/* @name may be NULL. */
void name_table_release(struct name_table *table, struct table_name *name);

/* The text is shorter than KERNEL_NAME_BYTES, and lasts until the table changes. */
const char *name_table_text(struct name_table *table, const struct table_name *name);

#endif
