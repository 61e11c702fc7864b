/* All use of libhsakmt: library.c, or absent.c in a build without it. A failure ends the program.
 */
#ifndef HELPERS_KMT_LIBRARY_H
#define HELPERS_KMT_LIBRARY_H

#include "tools/kmt/protocol.h"

enum kmt_library library_kind(void);
void library_list_gpus(struct kmt_info *info);

/* Creates a PM4 queue, and if asked an idle SDMA queue before it. Returns whether it has that. */
bool library_start(uint32_t render_minor, bool wants_sdma_queue);
/* Adds a packet that makes library_completed() return @number. */
void library_submit(uint32_t number);
uint32_t library_completed(void);
void library_stop(void);

#endif
