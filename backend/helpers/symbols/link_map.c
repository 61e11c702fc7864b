#include "helpers/symbols/link_map.h"

#include <stdlib.h>
#include <string.h>

#include "helpers/symbols/elf_image.h"
#include "qos/memory.h"

#define LIST_SYMBOL "_amdgpu_r_debug"
#define STATE_CONSISTENT 0

/* These two are r_debug and link_map, with the job's pointers as numbers. */
struct list_head {
	uint32_t version, padding;
	uint64_t first, breakpoint;
	uint32_t state, more_padding;
};

struct list_node {
	uint64_t base, uri, dynamic, next, previous;
};

uint64_t link_map_find(struct job_reader *reader, uint64_t runtime)
{
	char name[sizeof(LIST_SYMBOL)];
	struct elf_image image;
	uint64_t address = 0;

	if (!elf_image_read(&image, reader, runtime))
		return 0;
	for_each(symbol, image.symbols, image.symbol_count)
		if (elf_symbol_is_data(symbol) && symbol->st_size >= sizeof(struct list_head) &&
		    elf_image_read_name(&image, reader, symbol, name, sizeof(name)) &&
		    strcmp(name, LIST_SYMBOL) == 0) {
			address = runtime + symbol->st_value;
			break;
		}
	free(image.symbols);
	return address;
}

enum symbols_outcome link_map_walk(struct job_reader *reader, uint64_t r_debug,
				   struct code_object_list *list)
{
	struct list_head before, after;
	struct list_node node;

	if (!job_read(reader, r_debug, &before, sizeof(before)))
		return SYMBOLS_NO_LIST;
	for (uint64_t link = before.first, previous = 0; link; previous = link, link = node.next) {
		if (list->count >= SYMBOLS_MOST_CODE_OBJECTS)
			return SYMBOLS_LONG_LIST;
		/* A removed node is zeroed, and a cycle has a node with a wrong predecessor. */
		if (!job_read(reader, link, &node, sizeof(node)) || node.previous != previous ||
		    !node.base)
			return SYMBOLS_TORN_LIST;
		*ARRAY_PUSH(list->objects, list->count) = (struct code_object){ node.base, link };
	}
	if (!job_read(reader, r_debug, &after, sizeof(after)) || before.state != STATE_CONSISTENT ||
	    after.state != STATE_CONSISTENT)
		return SYMBOLS_TORN_LIST;
	return SYMBOLS_COMPLETE;
}
