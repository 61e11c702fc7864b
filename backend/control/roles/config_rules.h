/* The `online` keys of the node's configuration file, which bind every claim on the node. */
#ifndef CONTROL_ROLES_CONFIG_RULES_H
#define CONTROL_ROLES_CONFIG_RULES_H

#include "control/roles/rules.h"

/* Adds them to @rules. A missing file has none. After a failure some may be missing. */
bool config_rules_read(int root_fd, struct rules *rules, struct error *error);

#endif
