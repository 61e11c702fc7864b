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
	next->system_units = system_units_copy(&set->system_units);
	return next;
}

struct rule_set *rule_set_with_units(const struct rule_set *set, struct system_units units)
{
	struct rule_set *next =
		rule_set_with_layer(set, RULES_OWN, rules_copy(&set->layers[RULES_OWN]));

	system_units_clear(&next->system_units);
	next->system_units = units;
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
	system_units_clear(&set->system_units);
	free(set);
}

bool rule_set_has_origin(const struct rule_set *set, enum rule_layer layer,
			 const struct rule *remembered)
{
	for_each(rule, set->layers[layer].items, set->layers[layer].count)
		if (rule->precedence == remembered->precedence &&
		    text_equal(match_text(rule->match), remembered->origin))
			return true;
	return false;
}

static bool is_origin_withdrawn(const struct rule_set *set, const struct rule *rule)
{
	for (enum rule_layer layer = 0; rule->is_remembered && layer < RULES_REMEMBERED; layer++)
		if (rule_set_has_origin(set, layer, rule))
			return false;
	return rule->is_remembered;
}

/* Returns whether an operator has named that very process as offline, or taken its role away. */
static bool is_demoted_by_pid(const struct rule_set *set, struct process_id process)
{
	for_each(rules, set->layers, RULES_REMEMBERED)
		for_each(rule, rules->items, rules->count)
			if ((rule->precedence == PRECEDENCE_OFFLINE ||
			     rule->precedence == PRECEDENCE_CLEARED) &&
			    match_is_process(rule->match, process))
				return true;
	return false;
}

const struct rule *rule_set_find_rule(const struct rule_set *set, const struct process *process)
{
	const struct rules *remembered = &set->layers[RULES_REMEMBERED];
	const struct rule *best = NULL;

	for_each(rules, set->layers, RULES_REMEMBERED)
		best = rules_decide(rules, process, &set->system_units, best);
	/* Without the exception, a mistaken match could not be undone for a job that runs for
	 * weeks. */
	for_each(rule, remembered->items, remembered->count)
		if ((!best || rule->precedence > best->precedence) &&
		    match_covers(rule->match, process) &&
		    !(is_origin_withdrawn(set, rule) && is_demoted_by_pid(set, process->id)))
			best = rule;
	return best;
}

static void format_reason(const struct rule *rule, char *reason, size_t size)
{
	const char *text = rule->is_remembered ? rule->origin : match_text(rule->match);
	/* The start time in "pid:N@TICKS" would mean nothing to an operator. */
	size_t length = text_after(text, "pid:") ? strcspn(text, "@") : MAX_SHOWN_MATCH_BYTES;

	text_format(reason, size, "%.*s", (int)length, text);
	if (rule->is_remembered)
		text_append(reason, size, ", which it matched earlier");
	else if (rule->origin)
		text_append(reason, size, ", inferred from %s", rule->origin);
	else if (rule->precedence == PRECEDENCE_INFERRED_ONLINE)
		text_append(reason, size, ", inferred by gputop-qos %d", rule->publisher);
	else if (rule->publisher)
		text_append(reason, size, ", set by gputop-qos %d", rule->publisher);
}

struct role_decision rule_set_decide(const struct rule_set *set, const struct process *process)
{
	struct role_decision decision = { .role = ROLE_NONE, .version = set->version };
	const struct rule *rule = rule_set_find_rule(set, process);

	if (rule && rule->precedence != PRECEDENCE_CLEARED) {
		decision.role = rule->precedence == PRECEDENCE_OFFLINE ? ROLE_OFFLINE : ROLE_ONLINE;
		decision.can_be_overridden = is_origin_withdrawn(set, rule);
		format_reason(rule, decision.reason, sizeof(decision.reason));
	}
	for_each(rules, set->layers, RULE_LAYER_COUNT)
		decision.is_undecided |= rules_are_undecided(rules, process);
	return decision;
}
