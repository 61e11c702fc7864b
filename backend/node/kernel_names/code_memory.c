#include "node/kernel_names/code_memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/maps.h"
#include "base/procfs.h"
#include "qos/memory.h"
#include "qos/text.h"

struct readable_range {
	uint64_t start, end;
};

/* Python's wheels rename the library, as in libhsa-runtime64-3f9c.so, and it may be deleted. */
static bool is_runtime(const struct maps_entry *mapping)
{
	const char *name = strrchr(mapping->path, '/');

	return name && strstr(name, "libhsa-runtime64") && strchr(mapping->rights, 'p');
}

static bool is_readable(const struct maps_entry *mapping)
{
	const char *path = mapping->path;

	return !path[0] || text_equal(path, "[heap]") || text_after(path, "[anon:") ||
	       text_equal(path, "/anon_hugepage (deleted)") ||
	       text_after(path, "/dev/dri/renderD") || is_runtime(mapping);
}

static void add_mapping(void *context, const struct maps_entry *mapping)
{
	struct code_memory *memory = context;

	if (!is_readable(mapping))
		return;
	if (is_runtime(mapping) && !mapping->offset &&
	    memory->runtime_count < SYMBOLS_MOST_RUNTIMES)
		memory->runtimes[memory->runtime_count++] = mapping->start;
	/* Neighbours are joined, because one table can lie across both. */
	if (memory->range_count && memory->ranges[memory->range_count - 1].end == mapping->start)
		memory->ranges[memory->range_count - 1].end = mapping->end;
	else
		*ARRAY_PUSH(memory->ranges, memory->range_count) =
			(struct readable_range){ mapping->start, mapping->end };
}

static int compare_address_with_range(const void *key, const void *element)
{
	const uint64_t *address = key;
	const struct readable_range *range = element;

	return *address < range->start ? -1 : *address >= range->end;
}

static bool read_piece(struct job_reader *reader, uint64_t address, void *bytes, size_t size)
{
	struct code_memory *memory = CONTAINER_OF(reader, struct code_memory, reader);
	const struct readable_range *range =
		array_search(&address, memory->ranges, memory->range_count, sizeof(*range),
			     compare_address_with_range);

	return range && size <= range->end - address &&
	       job_memory_read(&memory->file, address, bytes, size);
}

bool code_memory_open(struct code_memory *memory, int root_fd, struct process_id process,
		      struct error *error)
{
	*memory = (struct code_memory){ .reader.read_piece = read_piece, .file.fd = -1 };
	bool is_open = job_memory_open(&memory->file, root_fd, process);

	if (!is_open && errno != ESRCH)
		return error_set(error, STATUS_FAILED,
				 "cannot read its memory: %s; that takes root with CAP_SYS_PTRACE",
				 strerror(errno));
	bool has_maps = is_open && maps_read(root_fd, process.pid, add_mapping, memory);

	/* The maps too must be of the same process. */
	if (!is_open || !procfs_is_same_process(root_fd, process))
		return error_set(error, STATUS_FAILED, "the process has ended");
	if (!has_maps)
		return error_set(error, STATUS_FAILED, "cannot read /proc/%d/maps; try again",
				 process.pid);
	if (!memory->runtime_count)
		return error_set(error, STATUS_FAILED,
				 "it has not loaded libhsa-runtime64, which keeps the list of "
				 "kernels; only programs on AMD's runtime have names");
	return true;
}

void code_memory_close(struct code_memory *memory)
{
	job_memory_close(&memory->file);
	free(memory->ranges);
}
