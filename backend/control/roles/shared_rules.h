/*
 * Shares role rules between the gputop-qos programs on a node, so that what one console marks
 * online no other program holds. Each console or daemon writes its rules to a file in /run, beside
 * the holders' sockets, one "PRECEDENCE MATCH" a line. The file is named after its writer's pid and
 * start time, and counts only while that process lives.
 */
#ifndef CONTROL_ROLES_SHARED_RULES_H
#define CONTROL_ROLES_SHARED_RULES_H

#include "control/roles/rules.h"

/* Replaces the file of the program @self in one step, so that no reader sees half of it. */
bool shared_rules_publish(int root_fd, struct process_id self, const struct rules *rules,
			  struct error *error);
/* Removes the file of the program @self. */
void shared_rules_withdraw(int root_fd, struct process_id self);

/*
 * Adds the rules of every program but @self to @rules, and removes the files of programs that have
 * exited. After a failure some rules may be missing.
 */
bool shared_rules_read_all(int root_fd, struct process_id self, struct rules *rules,
			   struct error *error);

#endif
