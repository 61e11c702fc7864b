/*
 * Finds out when a GPU's firmware moves an AQL queue's read index. It runs a few kernels that only
 * sleep, and keeps comparing the index with the number that have signalled their end. The kernels
 * have no branch and touch no memory, so they can neither hang nor fault.
 */
#ifndef HELPERS_KMT_INDEX_PROBE_H
#define HELPERS_KMT_INDEX_PROBE_H

#include "tools/kmt/protocol.h"

/* Creates a queue, which library_stop() destroys. A failure prints a line and ends the program. */
struct kmt_index_samples index_probe_run(uint32_t render_minor);

#endif
