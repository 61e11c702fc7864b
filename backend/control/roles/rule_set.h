/*
 * All the role rules that were in force at one moment. A set never changes and is
 * reference-counted, so any thread can match processes against it, which may be slow, without
 * holding a lock. roles.h keeps the current set, and replaces it when a rule changes.
 */
#ifndef CONTROL_ROLES_RULE_SET_H
#define CONTROL_ROLES_RULE_SET_H

#include <stdatomic.h>

#include "control/roles/rules.h"

/* Where rules come from. Between rules of equal precedence, the earlier layer is the one named. */
enum rule_layer {
	RULES_OWN,    /* this program's settings, its operator's keys, and what it has inferred */
	RULES_CONFIG, /* the `online` keys of the node's configuration file */
	RULES_SHARED, /* what other running gputop-qos programs have published */
	RULES_REMEMBERED, /* the processes that some program has seen online */
	RULE_LAYER_COUNT
};

struct rule_set {
	atomic_uint references;
	uint64_t version; /* a later set has a higher one */
	struct rules layers[RULE_LAYER_COUNT];
	struct system_units system_units; /* those that an online job: match names */
};

struct role_decision {
	enum role role;
	/* A command or user name has not been read yet, and could still make the process online. */
	bool is_undecided;
	/* It is online only by a match that has since been withdrawn, so a role for its pid wins.
	 */
	bool can_be_overridden;
	char reason[160]; /* for the operator: the deciding rule, and whose it is */
	uint64_t version; /* of the set that decided */
};

/* Returns an empty set with one reference. */
struct rule_set *rule_set_new(void);
/* Returns the next version of @set, in which @rules, which it takes over, make up @layer. */
struct rule_set *rule_set_with_layer(const struct rule_set *set, enum rule_layer layer,
				     struct rules rules);
/* Returns the next version of @set, with @units, which it takes over. */
struct rule_set *rule_set_with_units(const struct rule_set *set, struct system_units units);
struct rule_set *rule_set_retain(struct rule_set *set);
void rule_set_release(struct rule_set *set);

/* Returns whether @layer still has the rule from which @remembered came. */
bool rule_set_has_origin(const struct rule_set *set, enum rule_layer layer,
			 const struct rule *remembered);

/* These two run the user's regular expressions, so the control thread must not call them. */
const struct rule *rule_set_find_rule(const struct rule_set *set, const struct process *process);
struct role_decision rule_set_decide(const struct rule_set *set, const struct process *process);

#endif
