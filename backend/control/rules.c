#include "control/rules.h"

#include <stdlib.h>

#include "qos/memory.h"
#include "qos/text.h"

void rules_add(struct rules *rules, struct rule rule)
{
	*ARRAY_PUSH(rules->items, rules->count) = rule;
}

void rules_remove(struct rules *rules, const char *match)
{
	size_t kept = 0;

	for_each(rule, rules->items, rules->count) {
		if (rule->by_hand && text_equal(match_text(rule->match), match))
			match_free(rule->match);
		else
			rules->items[kept++] = *rule;
	}
	rules->count = kept;
}

void rules_clear(struct rules *rules)
{
	for_each(rule, rules->items, rules->count)
		match_free(rule->match);
	free(rules->items);
	*rules = (struct rules){ 0 };
}

const struct rule *rules_decide(const struct rules *rules, const struct process *process,
				const struct rule *best)
{
	for_each(rule, rules->items, rules->count)
		if ((!best || rule->weight > best->weight) && match_covers(rule->match, process))
			best = rule;
	return best;
}

bool rules_are_undecided(const struct rules *rules, const struct process *process)
{
	for_each(rule, rules->items, rules->count)
		if (rule->weight == WEIGHT_ONLINE && match_is_undecided(rule->match, process))
			return true;
	return false;
}
