/*
 * The rules of running consoles, in a file each beside the holders' sockets. A file is named after
 * its writer's pid and start time, and counts only while that process lives.
 */
#ifndef CONTROL_ROLES_SHARED_RULES_H
#define CONTROL_ROLES_SHARED_RULES_H

#include "control/roles/rules.h"

bool shared_rules_publish(int root_fd, struct process_id self, const struct rules *rules,
			  struct error *error);
void shared_rules_withdraw(int root_fd, struct process_id self);

/* Adds everybody else's. After a failure some may be missing. */
bool shared_rules_read_all(int root_fd, struct process_id self, struct rules *rules,
			   struct error *error);

#endif
