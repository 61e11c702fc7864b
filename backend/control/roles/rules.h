/*
 * A list of role rules. A rule pairs a MATCH with the role that it gives. Of the rules that cover a
 * process, the one with the highest precedence decides. A zeroed struct rules is an empty list.
 */
#ifndef CONTROL_ROLES_RULES_H
#define CONTROL_ROLES_RULES_H

#include "control/roles/match.h"

/* The kinds of rule, from the weakest to the strongest. */
enum rule_precedence {
	PRECEDENCE_INFERRED_ONLINE, /* the process uses the gate, or serves a --latency URL */
	PRECEDENCE_OFFLINE,
	PRECEDENCE_CLEARED, /* the operator took a role away */
	PRECEDENCE_ONLINE,
	PRECEDENCE_COUNT
};

struct rule {
	enum rule_precedence precedence;
	struct match *match;
	pid_t publisher;    /* the program that published the rule, or 0 if it is our own */
	bool is_manual;	    /* the operator set it on the screen, and can change it there */
	bool is_remembered; /* see remembered_rules.h */
	char *origin;	    /* what this program inferred or remembers the rule from, or NULL */
};

struct rules {
	struct rule *items;
	size_t count;
};

/* Returns the word that stands for @precedence in a file. */
const char *rule_precedence_word(enum rule_precedence precedence);
/* Sets the precedence and the match of @rule from "PRECEDENCE MATCH". It changes @line. */
bool rule_parse(char *line, struct rule *rule, struct error *error);
/* Returns whether @rule applies to @process. No user's imitation of one of @units becomes online.
 */
bool rule_covers(const struct rule *rule, const struct process *process,
		 const struct system_units *units);

/* Appends @rule, and takes over its match and its origin. */
void rules_add(struct rules *rules, struct rule rule);
/* Appends a rule like @rule, which shares its compiled match. */
void rules_add_copy(struct rules *rules, const struct rule *rule);
/* Removes @rule, which is one of the list's items. */
void rules_remove(struct rules *rules, struct rule *rule);
/* Removes the rule that the operator set for that process, if there is one. */
void rules_remove_manual(struct rules *rules, struct process_id process);
/* Makes the rules that were inferred from @origin name exactly @processes. */
void rules_infer(struct rules *rules, const char *origin, const struct process_id *processes,
		 size_t count);
/* Frees the rules, and leaves an empty list. */
void rules_clear(struct rules *rules);

/* Returns a list of its own with the same rules. The compiled matches are shared. */
struct rules rules_copy(const struct rules *rules);
bool rules_equal(const struct rules *one, const struct rules *other);

/* Returns the strongest rule that covers @process if it beats @best (or NULL), and else @best. */
const struct rule *rules_decide(const struct rules *rules, const struct process *process,
				const struct system_units *units, const struct rule *best);
/* Returns whether an online rule might cover @process once all of its identity has been read. */
bool rules_are_undecided(const struct rules *rules, const struct process *process);

#endif
