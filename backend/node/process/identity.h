/*
 * Says who each process of the draft is: name, command, user, ancestors, cgroup, job label and
 * launcher. Takes our own holders off the list.
 */
#ifndef NODE_PROCESS_IDENTITY_H
#define NODE_PROCESS_IDENTITY_H

#include "snapshot/source.h"

struct source *identity_source_open(const struct source_context *context);

#endif
