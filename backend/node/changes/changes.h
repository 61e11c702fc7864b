/* Turns the differences between snapshots into events. What the first one holds is no news. */
#ifndef NODE_CHANGES_CHANGES_H
#define NODE_CHANGES_CHANGES_H

#include "snapshot/source.h"

struct source *changes_source_open(struct events *events);

#endif
