#include "control/roles/rule_set.h"

#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"

#define MAX_SHOWN_MATCH_BYTES 100

struct rule_set *rule_set_new(void)
{
	struct rule_set *set = memory_alloc(1, sizeof(*set));

	set->references = 1;
	return set;
}

struct rule_set *rule_set_with_layer(const struct rule_set *set, enum rule_layer layer,
				     struct rules rules)
{
	struct rule_set *next = rule_set_new();

	next->version = set->version + 1;
	for (enum rule_layer each = 0; each < RULE_LAYER_COUNT; each++)
		next->layers[each] = each == layer ? rules : rules_copy(&set->layers[each]);
	return next;
}

struct rule_set *rule_set_retain(struct rule_set *set)
{
	set->references++;
	return set;
}

void rule_set_release(struct rule_set *set)
{
	if (--set->references)
		return;
	for_each(rules, set->layers, RULE_LAYER_COUNT)
		rules_clear(rules);
	free(set);
}

const struct rule *rule_set_find_rule(const struct rule_set *set, const struct process *process)
{
	const struct rule *best = NULL;

	for_each(rules, set->layers, RULE_LAYER_COUNT)
		best = rules_decide(rules, process, best);
	return best;
}

static void format_reason(const struct rule *rule, char *reason, size_t size)
{
	const char *text = match_text(rule->match);
	/* The start time in "pid:N@TICKS" would mean nothing to an operator. */
	size_t length = text_after(text, "pid:") ? strcspn(text, "@") : MAX_SHOWN_MATCH_BYTES;

	text_format(reason, size, "%.*s", (int)length, text);
	if (rule->origin)
		text_append(reason, size, ", inferred from %s", rule->origin);
	else if (rule->precedence == PRECEDENCE_INFERRED_ONLINE)
		text_append(reason, size, ", inferred by gputop-qos %d", rule->publisher);
	else if (rule->publisher)
		text_append(reason, size, ", set by console %d", rule->publisher);
}

struct role_decision rule_set_decide(const struct rule_set *set, const struct process *process)
{
	struct role_decision decision = { .role = ROLE_NONE, .version = set->version };
	const struct rule *rule = rule_set_find_rule(set, process);

	if (rule && rule->precedence != PRECEDENCE_CLEARED) {
		decision.role = rule->precedence == PRECEDENCE_OFFLINE ? ROLE_OFFLINE : ROLE_ONLINE;
		format_reason(rule, decision.reason, sizeof(decision.reason));
	}
	for_each(rules, set->layers, RULE_LAYER_COUNT)
		decision.is_undecided |= rules_are_undecided(rules, process);
	return decision;
}
