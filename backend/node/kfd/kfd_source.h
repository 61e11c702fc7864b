/*
 * The snapshot source for KFD, AMD's compute driver. It lists the GPUs, the GPU processes and their
 * queues, from KFD's sysfs and debugfs files and from each queue's read and write index in process
 * memory. It runs first, so the other sources add to what it lists. docs/kfd.md explains the
 * driver's files and terms.
 */
#ifndef NODE_KFD_KFD_SOURCE_H
#define NODE_KFD_KFD_SOURCE_H

#include "snapshot/source.h"

/*
 * Opens the source. That fails only on a machine without KFD, or for a captured tree (--root) that
 * holds none of the files that we know.
 */
struct source *kfd_source_open(const struct source_context *context, struct error *error);

#endif
