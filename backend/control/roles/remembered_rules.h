/*
 * Keeps a process online for its life once a program has seen it so. Matches go by a process's
 * ancestors, which it loses when its launcher exits, so a later program could not tell by itself.
 *
 * A remembered rule names one process, and its origin is the MATCH that made the process online.
 * Each is stored in the control folder as PID-START_TIME.online, which outlives the program that
 * wrote it. The file's one line is "VERSION PRECEDENCE MATCH".
 */
#ifndef CONTROL_ROLES_REMEMBERED_RULES_H
#define CONTROL_ROLES_REMEMBERED_RULES_H

#include "control/roles/rule_set.h"

/*
 * Returns the rule of @set for which @process should now be remembered, or NULL. It runs regexes.
 * The program's own rules count only with @includes_own.
 */
const struct rule *remembered_rules_find_cause(const struct rule_set *set,
					       const struct process *process, bool includes_own);
/* Adds a rule for @process, unless one is as strong already. */
void remembered_rules_add(struct rules *rules, struct process_id process, const struct rule *cause);

/*
 * Adds the stored rules to @rules, and drops the rules and files of processes that have exited.
 * After a failure some may be missing.
 */
bool remembered_rules_load(int root_fd, struct rules *rules, struct error *error);
/* Writes the file of each rule that has none, or a weaker or damaged one. */
bool remembered_rules_store(int root_fd, struct process_id self, const struct rules *rules,
			    struct error *error);

#endif
