/* Turns the differences between snapshots into events. What the first one holds is no news. */
#ifndef CHANGES_CHANGES_H
#define CHANGES_CHANGES_H

#include "source/source.h"

struct source *changes_source_open(struct events *events);

#endif
