/*
 * Reads /proc/PID/maps, the list of a process's memory mappings. Reading it waits for the process's
 * memory lock, which a hung process may never release, so do it on a worker thread.
 */
#ifndef BASE_MAPS_H
#define BASE_MAPS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct maps_entry {
	uint64_t start, end, offset;
	const char *rights; /* "rw-s" */
	const char *path;   /* empty if there is none; it may end in " (deleted)" */
};

typedef void maps_visitor(void *context, const struct maps_entry *mapping);

/* Calls @visit for each mapping. Returns whether the whole list was read. */
bool maps_read(int root_fd, pid_t pid, maps_visitor *visit, void *context);

#endif
