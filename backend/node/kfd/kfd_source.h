/* GPUs, processes and queues, from KFD's sysfs and debugfs and from the queues' own indices. */
#ifndef NODE_KFD_KFD_SOURCE_H
#define NODE_KFD_KFD_SOURCE_H

#include "snapshot/source.h"

/* Fails only on a machine without KFD, or for a captured tree that holds nothing we know. */
struct source *kfd_source_open(const struct source_context *context, struct error *error);

#endif
