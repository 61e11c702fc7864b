#include "control/roles/unfit_matches.h"

#include <stdlib.h>

#include "qos/match.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "snapshot/events.h"

/* A process can also come to fit by an exec or a move, which leaves its pid the same. */
#define RECHECK_NS (5 * NS_PER_S)
#define MOST_TYPING_ERRORS 2

static bool knows_processes(const struct snapshot *snapshot)
{
	const struct source_status *kfd = snapshot_source(snapshot, "kfd");
	const struct source_status *identity = snapshot_source(snapshot, "identity");

	return (!kfd || kfd->state == SOURCE_OK) && (!identity || identity->state == SOURCE_OK);
}

static const char *get_matched_text(const struct match *match, const struct process *process)
{
	switch (match_kind(match)) {
	case KIND_NAME:
		return process->name;
	case KIND_USER:
		return process->user;
	case KIND_CGROUP:
		return process->cgroup;
	case KIND_JOB:
		return process->job;
	default:
		return NULL;
	}
}

static void write_warning(struct checked_match *checked, const struct snapshot *snapshot)
{
	const struct match *match = checked->match;
	const char *nearest = NULL;
	size_t shortest = MOST_TYPING_ERRORS + 1;

	for_each(process, snapshot->processes, snapshot->process_count) {
		const char *text = get_matched_text(match, process);
		size_t distance = text ? text_distance(match_pattern(match), text) : SIZE_MAX;

		if (distance < shortest && !text_equal(text, match_pattern(match))) {
			shortest = distance;
			nearest = text;
		}
	}
	text_format(checked->warning, sizeof(checked->warning),
		    "the %s match %.100s fits no GPU process%s; ",
		    checked->is_online ? "online" : "offline", match_text(match),
		    checked->is_online ? ", so it protects nothing" : " at present");
	if (nearest)
		text_append(checked->warning, sizeof(checked->warning), "the nearest is %.*s%.100s",
			    (int)(match_pattern(match) - match_text(match)), match_text(match),
			    nearest);
	else
		text_append(checked->warning, sizeof(checked->warning),
			    "if its %s is running, compare with `gputop-qos snapshot`",
			    checked->is_online ? "service" : "job");
}

static const struct checked_match *find_checked_match(const struct unfit_matches *matches,
						      const struct rule *rule)
{
	for_each(checked, matches->items, matches->count)
		if (checked->is_online == (rule->precedence == PRECEDENCE_ONLINE) &&
		    text_equal(match_text(checked->match), match_text(rule->match)))
			return checked;
	return NULL;
}

static struct checked_match check_rule(const struct rule *rule, const struct rule_set *set,
				       const struct snapshot *snapshot)
{
	struct checked_match checked = { .match = match_retain(rule->match),
					 .is_online = rule->precedence == PRECEDENCE_ONLINE };

	for_each(process, snapshot->processes, snapshot->process_count)
		checked.fits = checked.fits || rule_covers(rule, process, &set->system_units);
	if (!checked.fits)
		write_warning(&checked, snapshot);
	return checked;
}

static bool is_undecided(const struct rule *rule, const struct snapshot *snapshot)
{
	for_each(process, snapshot->processes, snapshot->process_count)
		if (match_is_undecided(rule->match, process))
			return true;
	return false;
}

static void report_change(const struct checked_match *before, const struct checked_match *now,
			  struct events *events)
{
	if (!now->fits && (!before || (before->fits && now->is_online)))
		events_add(events, EVENT_WARNING, "no-match", 0, "%s", now->warning);
	if (now->fits && before && !before->fits && now->is_online)
		events_add(events, EVENT_INFO, "role", 0, "the online match %.100s now fits",
			   match_text(now->match));
}

static bool is_written_by_operator(const struct rule *rule)
{
	return (rule->precedence == PRECEDENCE_ONLINE || rule->precedence == PRECEDENCE_OFFLINE) &&
	       !rule->is_manual && !rule->origin;
}

void unfit_matches_check(struct unfit_matches *matches, const struct rule_set *set,
			 const struct snapshot *snapshot, struct events *events)
{
	struct unfit_matches next = { 0 };

	if (!knows_processes(snapshot))
		return;
	for (int layer = RULES_OWN; layer <= RULES_CONFIG; layer++) {
		for_each(rule, set->layers[layer].items, set->layers[layer].count) {
			if (!is_written_by_operator(rule) || find_checked_match(&next, rule))
				continue;
			const struct checked_match *before = find_checked_match(matches, rule);
			struct checked_match now = check_rule(rule, set, snapshot);

			/* While a command is unread, the match counts as it did before. */
			if (!now.fits && is_undecided(rule, snapshot)) {
				if (!before) {
					match_release(now.match);
					continue;
				}
				now.fits = before->fits;
			}
			if (events)
				report_change(before, &now, events);
			*ARRAY_PUSH(next.items, next.count) = now;
		}
	}
	unfit_matches_clear(matches);
	*matches = next;
}

void unfit_matches_update(struct unfit_matches *matches, const struct rule_set *set,
			  struct snapshot *draft, struct events *events, int64_t now_ns)
{
	uint64_t pid_sum = 0;

	for_each(process, draft->processes, draft->process_count)
		pid_sum += (uint64_t)process->id.pid;
	if (knows_processes(draft) && (now_ns >= matches->due_ns || pid_sum != matches->pid_sum ||
				       set->version != matches->rules_version)) {
		unfit_matches_check(matches, set, draft, events);
		matches->due_ns = now_ns + RECHECK_NS;
		matches->pid_sum = pid_sum;
		matches->rules_version = set->version;
	}
	const struct checked_match *worst = unfit_matches_find_worst(matches);

	if (worst && worst->is_online)
		draft_set_source(draft, MATCHES_SOURCE, SOURCE_OK, known_int(0), worst->warning);
}

const struct checked_match *unfit_matches_find_worst(const struct unfit_matches *matches)
{
	const struct checked_match *worst = NULL;

	for_each(checked, matches->items, matches->count)
		if (!checked->fits && (!worst || (checked->is_online && !worst->is_online)))
			worst = checked;
	return worst;
}

void unfit_matches_clear(struct unfit_matches *matches)
{
	for_each(checked, matches->items, matches->count)
		match_release(checked->match);
	free(matches->items);
	*matches = (struct unfit_matches){ 0 };
}
