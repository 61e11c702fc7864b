/* The node's roles: this program's rules, and those that others publish. For any thread. */
#ifndef CONTROL_ROLES_ROLES_H
#define CONTROL_ROLES_ROLES_H

#include "snapshot/source.h"

struct role_decision {
	enum role role;
	bool is_undecided; /* it may yet turn out to be online */
	char reason[160];  /* the deciding rule, and whose it is */
};

/* With @is_shared it reads others' rules, and a console publishes its own. */
struct roles *roles_open(const struct source_context *context, bool is_shared, struct error *error);
void roles_close(struct roles *roles);

/* Reads others' rules and the node's `online` keys afresh. After a failure some may be missing. */
bool roles_refresh(struct roles *roles, struct error *error);

struct role_decision roles_decide(struct roles *roles, const struct process *process);

/* See control_infer_online(). */
void roles_infer(struct roles *roles, const char *origin, const struct process_id *processes,
		 size_t count);

/* By the operator's hand. Refuses to demote what is online by any other rule. */
bool roles_set(struct roles *roles, const struct process *process, enum role role,
	       struct error *error);

#endif
