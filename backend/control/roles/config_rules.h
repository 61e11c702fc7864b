/*
 * Reads the `online` keys of the node's configuration file as role rules. They bind every hold on
 * the node, even one by a program that was started with another --config, or before the key was
 * added. So the file is read again for each snapshot and before each hold.
 */
#ifndef CONTROL_ROLES_CONFIG_RULES_H
#define CONTROL_ROLES_CONFIG_RULES_H

#include "control/roles/rules.h"

/* Adds the rules to @rules. A missing file has none. After a failure some may be missing. */
bool config_rules_read(int root_fd, struct rules *rules, struct error *error);

#endif
