/*
 * The snapshot source "identity". It says who each process of the snapshot is: its name, command,
 * user, ancestors, cgroup, job label and launcher. Roles are matched against these. It also removes
 * our own holder processes from the list, which KFD lists because they open the driver.
 */
#ifndef NODE_PROCESS_IDENTITY_H
#define NODE_PROCESS_IDENTITY_H

#include "snapshot/source.h"

struct source *identity_source_open(const struct source_context *context);

#endif
