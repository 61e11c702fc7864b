#include "helpers/symbols/kernel_symbols.h"

#include <stdlib.h>
#include <string.h>

#include "helpers/symbols/elf_image.h"
#include "helpers/symbols/link_map.h"
#include "qos/memory.h"

#define DESCRIPTOR_SUFFIX ".kd"
#define MOST_WALKS 3

struct symbol_search {
	struct job_reader *reader;
	const struct symbols_request *request;
	kernel_symbol_handler *handle;
	void *context;
	bool is_found[SYMBOLS_MOST_KERNELS];
	size_t found_count;
};

static int compare_addresses(const void *one, const void *other)
{
	return COMPARE(*(const uint64_t *)one, *(const uint64_t *)other);
}

static int compare_objects(const void *one, const void *other)
{
	return COMPARE(((const struct code_object *)one)->base,
		       ((const struct code_object *)other)->base);
}

/* Returns false if the name could not be read, or the object was unloaded meanwhile. */
static bool report_symbol(struct symbol_search *search, const struct code_object *object,
			  const struct elf_image *image, const Elf64_Sym *symbol, size_t kernel)
{
	struct kernel_symbol found;

	if (!elf_image_read_name(image, search->reader, symbol, found.name, sizeof(found.name)))
		return false;
	size_t length = strlen(found.name), suffix = strlen(DESCRIPTOR_SUFFIX);
	uint64_t offset = (uint64_t)(symbol - image->symbols) * sizeof(*symbol);

	if (length <= suffix || strcmp(found.name + length - suffix, DESCRIPTOR_SUFFIX) != 0)
		return true;
	found.address = search->request->kernels[kernel];
	found.sources[SYMBOLS_SOURCE_LINK] =
		job_checksum_of(object->link, &object->base, sizeof(object->base));
	found.sources[SYMBOLS_SOURCE_SYMBOL] =
		job_checksum_of(image->symbols_address + offset, symbol, sizeof(*symbol));
	found.sources[SYMBOLS_SOURCE_TEXT] =
		job_checksum_of(image->names_address + symbol->st_name, found.name, length + 1);
	/* This second look makes a name right even if it came from a torn walk. */
	if (!job_checksums_match(search->reader, found.sources, SYMBOLS_SOURCES))
		return false;
	found.name[length - suffix] = '\0';
	search->is_found[kernel] = true;
	search->found_count++;
	search->handle(search->context, &found);
	return true;
}

/* Looks for @count kernels of the request, from @first on. Returns whether all could be read. */
static bool search_object(struct symbol_search *search, const struct code_object *object,
			  size_t first, size_t count)
{
	const uint64_t *kernels = search->request->kernels;
	struct elf_image image;
	bool succeeded = elf_image_read(&image, search->reader, object->base);

	for_each(symbol, image.symbols, image.symbol_count) {
		uint64_t address = object->base + symbol->st_value;
		const uint64_t *kernel = array_search(&address, kernels + first, count,
						      sizeof(address), compare_addresses);

		if (kernel && elf_symbol_is_data(symbol) && !search->is_found[kernel - kernels])
			succeeded &= report_symbol(search, object, &image, symbol,
						   (size_t)(kernel - kernels));
	}
	free(image.symbols);
	return succeeded;
}

/* The list has no sizes, so a kernel can only be in the last object that begins at or below it. */
static bool search_objects(struct symbol_search *search, struct code_object_list *list)
{
	const struct symbols_request *request = search->request;
	size_t end = request->kernel_count;
	bool succeeded = true;

	array_sort(list->objects, list->count, sizeof(*list->objects), compare_objects);
	for (size_t left = list->count; left; left--) {
		const struct code_object *object = &list->objects[left - 1];
		bool is_needed = false;
		size_t first = end;

		while (first && request->kernels[first - 1] >= object->base)
			is_needed |= !search->is_found[--first];
		if (is_needed)
			succeeded &= search_object(search, object, first, end - first);
		end = first;
	}
	return succeeded;
}

static enum symbols_outcome walk_and_search(struct symbol_search *search, const uint64_t *heads,
					    size_t head_count)
{
	enum symbols_outcome outcome = SYMBOLS_COMPLETE;
	struct code_object_list list = { 0 };

	for_each(head, heads, head_count)
		outcome = link_map_walk(search->reader, *head, &list) ?: outcome;
	if (!search_objects(search, &list) && outcome == SYMBOLS_COMPLETE)
		outcome = SYMBOLS_BAD_OBJECT;
	free(list.objects);
	return search->found_count == search->request->kernel_count ? SYMBOLS_COMPLETE : outcome;
}

enum symbols_outcome kernel_symbols_find(struct job_reader *reader,
					 const struct symbols_request *request,
					 kernel_symbol_handler *handle, void *context)
{
	struct symbol_search search = { reader, request, handle, .context = context };
	enum symbols_outcome outcome = SYMBOLS_TORN_LIST;
	uint64_t heads[SYMBOLS_MOST_RUNTIMES];
	size_t head_count = 0;

	/* A job can have two runtimes, such as PyTorch's own and the system's. */
	for_each(runtime, request->runtimes, request->runtime_count) {
		heads[head_count] = link_map_find(reader, *runtime);
		head_count += heads[head_count] != 0;
	}
	if (!head_count)
		return SYMBOLS_NO_LIST;
	for (int walk = 0; walk < MOST_WALKS && outcome == SYMBOLS_TORN_LIST; walk++)
		outcome = walk_and_search(&search, heads, head_count);
	return outcome;
}
