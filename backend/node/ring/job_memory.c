#include "node/ring/job_memory.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"
#include "base/maps.h"
#include "base/procfs.h"
#include "qos/memory.h"
#include "qos/text.h"

/* A real job has a few for each GPU and NIC. */
#define MOST_DEVICE_MAPPINGS 4096

static bool is_foreign_device(const char *path)
{
	static const char *const memory_files[] = { "/dev/dri/renderD", "/dev/zero", "/dev/shm/",
						    "/dev/hugepages" };

	for_each(prefix, memory_files, ARRAY_SIZE(memory_files))
		if (text_after(path, *prefix))
			return false;
	return text_after(path, "/dev/") || text_after(path, "/sys/") ||
	       text_after(path, "anon_inode:");
}

/* At the limit the last range grows instead, which forbids too much and never too little. */
static void note_mapping(void *context, const struct maps_entry *mapping)
{
	struct job_memory *memory = context;

	if (!is_foreign_device(mapping->path))
		return;
	if (memory->device_count < MOST_DEVICE_MAPPINGS)
		ARRAY_PUSH(memory->devices, memory->device_count)->start = mapping->start;
	memory->devices[memory->device_count - 1].end = mapping->end;
}

bool job_memory_open(struct job_memory *memory, int root_fd, struct process_id id)
{
	job_memory_close(memory);
	memory->fd = files_open(root_fd, "proc/%d/mem", id.pid);
	if (memory->fd < 0 ? errno == ENOENT : !procfs_is_same_process(root_fd, id)) {
		files_close(&memory->fd);
		errno = ESRCH;
	}
	return memory->fd >= 0;
}

bool job_memory_open_guarded(struct job_memory *memory, int root_fd, struct process_id id)
{
	if (job_memory_open(memory, root_fd, id) &&
	    !maps_read(root_fd, id.pid, note_mapping, memory))
		files_close(&memory->fd);
	return memory->fd >= 0;
}

void job_memory_close(struct job_memory *memory)
{
	files_close(&memory->fd);
	free(memory->devices);
	memory->devices = NULL;
	memory->device_count = 0;
}

/* Orders a range against another, and counts those that overlap as equal. */
static int compare_ranges(const void *left, const void *right)
{
	const struct address_range *one = left, *other = right;

	return (one->start >= other->end) - (one->end <= other->start);
}

bool job_memory_read(struct job_memory *memory, uint64_t address, void *bytes, size_t size)
{
	struct address_range wanted = { address, address + size };

	memory->reads++;
	if (size > JOB_READ_BYTES || address > INT64_MAX - size ||
	    array_search(&wanted, memory->devices, memory->device_count, sizeof(wanted),
			 compare_ranges)) {
		errno = EFAULT;
		return false;
	}
	ssize_t length = pread(memory->fd, bytes, size, (off_t)address);

	/* The memory of a process that has exited or called exec reads as empty. */
	if (length >= 0 && (size_t)length < size)
		errno = length ? EIO : ESRCH;
	return length == (ssize_t)size;
}
