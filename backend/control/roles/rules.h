/* Matches with the roles that they give. Of those that cover a process, the weightiest decides. */
#ifndef CONTROL_ROLES_RULES_H
#define CONTROL_ROLES_RULES_H

#include "control/roles/match.h"

enum rule_precedence {
	PRECEDENCE_INFERRED_ONLINE,
	PRECEDENCE_OFFLINE,
	PRECEDENCE_CLEARED, /* the operator took a role away */
	PRECEDENCE_ONLINE,
	PRECEDENCE_COUNT
};

struct rule {
	enum rule_precedence precedence;
	struct match *match;
	pid_t publisher; /* 0 for this program's */
	bool by_hand;	 /* set on the screen, where it can be changed again */
	char *origin;	 /* of what this program inferred; else NULL */
};

struct rules {
	struct rule *items;
	size_t count;
};

/* Takes over the match and the origin. */
void rules_add(struct rules *rules, struct rule rule);
/* Removes what was set by hand with that match. */
void rules_remove(struct rules *rules, const char *match);
/* Gives @origin exactly those rules. Returns whether that changed anything. */
bool rules_infer(struct rules *rules, const char *origin, const struct process_id *processes,
		 size_t count);
void rules_clear(struct rules *rules);

/* @best, which may be NULL, or a weightier rule that covers the process. */
const struct rule *rules_decide(const struct rules *rules, const struct process *process,
				const struct rule *best);
/* Whether an online rule might cover the process, once all of its identity has been read. */
bool rules_are_undecided(const struct rules *rules, const struct process *process);

#endif
