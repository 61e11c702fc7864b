/*
 * A snapshot source that adds no data. It compares each snapshot with the one before, and raises
 * events for the differences: GPUs that come and go here, and processes in process_events.h. What
 * the first snapshot holds raises none. It runs on the sampler, after the sources that it compares.
 */
#ifndef NODE_CHANGES_CHANGES_H
#define NODE_CHANGES_CHANGES_H

#include "snapshot/source.h"

/* @root_fd is that of struct source_context. */
struct source *changes_source_open(struct events *events, int root_fd);

#endif
