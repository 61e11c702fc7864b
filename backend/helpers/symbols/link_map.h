/*
 * Lists the GPU code objects that a job has loaded. AMD's runtime keeps that list for debuggers in
 * _amdgpu_r_debug, which is laid out as <link.h>'s r_debug. The job goes on running, so the list
 * can change during a walk.
 */
#ifndef HELPERS_SYMBOLS_LINK_MAP_H
#define HELPERS_SYMBOLS_LINK_MAP_H

#include "node/kernel_names/symbols_protocol.h"

struct code_object {
	uint64_t base; /* where its image begins */
	uint64_t link; /* where its node is, which begins with @base */
};

/* A zeroed one is empty. Release @objects with free(). */
struct code_object_list {
	struct code_object *objects;
	size_t count;
};

/* Finds _amdgpu_r_debug in the runtime whose image begins at @runtime. Returns 0 if it cannot. */
uint64_t link_map_find(struct job_reader *reader, uint64_t runtime);

/* Appends to @list. What it read before it found the list torn or too long stays there. */
enum symbols_outcome link_map_walk(struct job_reader *reader, uint64_t r_debug,
				   struct code_object_list *list);

#endif
