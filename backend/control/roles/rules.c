#include "control/roles/rules.h"

#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"

const char *rule_precedence_word(enum rule_precedence precedence)
{
	static const char *const words[PRECEDENCE_COUNT] = { "inferred", "offline", "cleared",
							     "online" };

	return words[precedence];
}

bool rule_parse(char *line, struct rule *rule, struct error *error)
{
	const char *word = strsep(&line, " ");

	for (rule->precedence = 0; line && rule->precedence < PRECEDENCE_COUNT;
	     rule->precedence++) {
		if (text_equal(word, rule_precedence_word(rule->precedence))) {
			rule->match = match_parse(line, -1, error);
			return rule->match != NULL;
		}
	}
	return error_set(error, STATUS_REFUSED, "a line is not a rule");
}

bool rule_covers(const struct rule *rule, const struct process *process,
		 const struct system_units *units)
{
	return match_covers(rule->match, process) &&
	       !(rule->precedence == PRECEDENCE_ONLINE &&
		 match_is_imitated(rule->match, process, units));
}

void rules_add(struct rules *rules, struct rule rule)
{
	*ARRAY_PUSH(rules->items, rules->count) = rule;
}

void rules_add_copy(struct rules *rules, const struct rule *rule)
{
	struct rule shared = *rule;

	shared.match = match_retain(rule->match);
	shared.origin = rule->origin ? memory_copy_text(rule->origin) : NULL;
	rules_add(rules, shared);
}

static void release_rule(struct rule *rule)
{
	match_release(rule->match);
	free(rule->origin);
}

void rules_remove(struct rules *rules, struct rule *rule)
{
	release_rule(rule);
	rules->count--;
	memmove(rule, rule + 1, (size_t)(rules->items + rules->count - rule) * sizeof(*rule));
}

void rules_remove_manual(struct rules *rules, struct process_id process)
{
	size_t kept = 0;

	for_each(rule, rules->items, rules->count) {
		if (rule->is_manual && match_is_process(rule->match, process))
			release_rule(rule);
		else
			rules->items[kept++] = *rule;
	}
	rules->count = kept;
}

/* Everything descends from init, and a pid without its start time may pass to anyone. */
static bool may_be_inferred(struct process_id id)
{
	return id.pid > 1 && id.start_time > 0;
}

void rules_infer(struct rules *rules, const char *origin, const struct process_id *processes,
		 size_t count)
{
	bool *has_rule = memory_alloc(count, sizeof(*has_rule));
	size_t kept = 0;

	for_each(rule, rules->items, rules->count) {
		bool stays = !text_equal(rule->origin, origin);

		for (size_t i = 0; i < count && !stays; i++)
			if (match_is_process(rule->match, processes[i]))
				stays = has_rule[i] = true;
		if (stays)
			rules->items[kept++] = *rule;
		else
			release_rule(rule);
	}
	rules->count = kept;
	for (size_t i = 0; i < count; i++)
		if (!has_rule[i] && may_be_inferred(processes[i]))
			rules_add(rules, (struct rule){ .precedence = PRECEDENCE_INFERRED_ONLINE,
							.match = match_of_process(processes[i]),
							.origin = memory_copy_text(origin) });
	free(has_rule);
}

void rules_clear(struct rules *rules)
{
	for_each(rule, rules->items, rules->count)
		release_rule(rule);
	free(rules->items);
	*rules = (struct rules){ 0 };
}

struct rules rules_copy(const struct rules *rules)
{
	struct rules copy = { 0 };

	for_each(rule, rules->items, rules->count)
		rules_add_copy(&copy, rule);
	return copy;
}

static bool rule_equal(const struct rule *one, const struct rule *other)
{
	return one->precedence == other->precedence && one->publisher == other->publisher &&
	       one->is_manual == other->is_manual &&
	       (one->origin ? text_equal(one->origin, other->origin) : !other->origin) &&
	       text_equal(match_text(one->match), match_text(other->match));
}

bool rules_equal(const struct rules *one, const struct rules *other)
{
	if (one->count != other->count)
		return false;
	for (size_t i = 0; i < one->count; i++)
		if (!rule_equal(&one->items[i], &other->items[i]))
			return false;
	return true;
}

const struct rule *rules_decide(const struct rules *rules, const struct process *process,
				const struct system_units *units, const struct rule *best)
{
	for_each(rule, rules->items, rules->count)
		if ((!best || rule->precedence > best->precedence) &&
		    rule_covers(rule, process, units))
			best = rule;
	return best;
}

bool rules_are_undecided(const struct rules *rules, const struct process *process)
{
	for_each(rule, rules->items, rules->count)
		if (rule->precedence == PRECEDENCE_ONLINE &&
		    match_is_undecided(rule->match, process))
			return true;
	return false;
}
