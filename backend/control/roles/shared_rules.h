/*
 * Shares role rules between the gputop-qos programs on a node, so that what one console marks
 * online no other program holds. Each console or daemon writes its rules to a file in /run, beside
 * the holders' sockets, one "PRECEDENCE MATCH" a line, and announces the file's checksum
 * (announcements.h). A file whose writer announces nothing, as older versions do, is taken as it
 * is.
 *
 * Each @announce_fd comes from announcements_open(), or is -1 to use the files alone.
 */
#ifndef CONTROL_ROLES_SHARED_RULES_H
#define CONTROL_ROLES_SHARED_RULES_H

#include "control/roles/rules.h"

/*
 * Makes the folder and the file of the program @self hold @rules, unless they do already. The rules
 * are announced even if they cannot be written, so that other programs then refuse to hold.
 */
bool shared_rules_publish(int root_fd, int announce_fd, struct process_id self,
			  const struct rules *rules, struct error *error);
/* Removes the announcement and the file of the program @self. */
void shared_rules_withdraw(int root_fd, int announce_fd, struct process_id self);

/*
 * Replaces @rules with those of every program but @self, and removes the files of programs
 * that have exited. After a failure some rules may be missing.
 */
bool shared_rules_read_all(int root_fd, int announce_fd, struct process_id self,
			   struct rules *rules, struct error *error);

#endif
