#include "control/roles/rules.h"

#include <stdlib.h>

#include "qos/memory.h"
#include "qos/text.h"

void rules_add(struct rules *rules, struct rule rule)
{
	*ARRAY_PUSH(rules->items, rules->count) = rule;
}

static void release(struct rule *rule)
{
	match_free(rule->match);
	free(rule->origin);
}

void rules_remove(struct rules *rules, const char *match)
{
	size_t kept = 0;

	for_each(rule, rules->items, rules->count) {
		if (rule->by_hand && text_equal(match_text(rule->match), match))
			release(rule);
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

bool rules_infer(struct rules *rules, const char *origin, const struct process_id *processes,
		 size_t count)
{
	bool *has_rule = memory_alloc(count + 1, sizeof(*has_rule));
	size_t kept = 0;

	for_each(rule, rules->items, rules->count) {
		bool stays = !text_equal(rule->origin, origin);

		for (size_t i = 0; i < count && !stays; i++)
			if (match_is_process(rule->match, processes[i]))
				stays = has_rule[i] = true;
		if (stays)
			rules->items[kept++] = *rule;
		else
			release(rule);
	}
	bool has_lost = kept < rules->count;

	rules->count = kept;
	for (size_t i = 0; i < count; i++)
		if (!has_rule[i] && may_be_inferred(processes[i]))
			rules_add(rules, (struct rule){ .precedence = PRECEDENCE_INFERRED_ONLINE,
							.match = match_of_process(processes[i]),
							.origin = memory_copy_text(origin) });
	free(has_rule);
	return has_lost || rules->count > kept;
}

void rules_clear(struct rules *rules)
{
	for_each(rule, rules->items, rules->count)
		release(rule);
	free(rules->items);
	*rules = (struct rules){ 0 };
}

const struct rule *rules_decide(const struct rules *rules, const struct process *process,
				const struct rule *best)
{
	for_each(rule, rules->items, rules->count)
		if ((!best || rule->precedence > best->precedence) &&
		    match_covers(rule->match, process))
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
