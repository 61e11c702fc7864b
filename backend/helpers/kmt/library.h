/*
 * All that gputop-qos-kmt does with libhsakmt, the ROCm library that wraps the KFD driver.
 * library.c implements it, or absent.c in a build without that library. Any failure prints a line,
 * which the parent shows, and ends the program.
 */
#ifndef HELPERS_KMT_LIBRARY_H
#define HELPERS_KMT_LIBRARY_H

#include <stddef.h>

#include "tools/kmt/protocol.h"

/* Returns which libhsakmt this build has. It opens nothing. */
enum kmt_library library_kind(void);
/* Fills in `gpus`, `gpu_count` and `is_listed`. */
void library_list_gpus(struct kmt_info *info);

/*
 * Creates a compute queue that takes PM4 packets (the GPU's own command format), on the GPU with
 * that render node. If asked, it first tries to create an idle SDMA (copy engine) queue, and
 * returns whether that worked.
 */
bool library_start(uint32_t render_minor, bool wants_sdma_queue);
/* Queues a packet that makes library_completed() return @number once the GPU has run it. */
void library_submit(uint32_t number);
uint32_t library_completed(void);

/* Opens the driver for the two calls below, and returns the GPU with that render node. */
struct kmt_gpu library_open_gpu(uint32_t render_minor);
/* Returns zeroed memory, in whole pages, that the GPU can read, write and execute. */
void *library_allocate(size_t bytes);
/* Creates an AQL queue whose ring is @page, and has the GPU run its first @packets. */
void library_start_aql(void *page, void *read_index, void *write_index, uint64_t packets);

/* Destroys the queues and closes the driver. */
void library_stop(void);

#endif
