#include "monitor/reload_roles.h"

#include "qos/memory.h"
#include "qos/text.h"

#define MOST_PIDS_SHOWN 8

static char *keep_pid(const struct rules *own, enum rule_precedence precedence, char *text,
		      struct arena *arena)
{
	struct error ignored;
	struct match *match = match_parse(text, -1, &ignored);

	if (!match)
		return text;
	for_each(rule, own->items, match_is_unbound_pid(match) ? own->count : 0)
		if (rule->precedence == precedence && match_kind(rule->match) == KIND_PID &&
		    match_process(rule->match).pid == match_process(match).pid)
			text = (char *)arena_text(arena, match_text(rule->match));
	match_release(match);
	return text;
}

static void keep_pids(const struct rules *own, enum rule_precedence precedence,
		      struct text_list *texts, struct arena *arena)
{
	struct text_list kept = { 0 };

	for_each(text, texts->items, texts->count) {
		char *bound = keep_pid(own, precedence, *text, arena);

		*ARENA_PUSH(arena, kept.items, kept.count) = bound;
	}
	*texts = kept;
}

void reload_roles_keep_pids(struct roles *roles, struct settings *settings, struct arena *arena)
{
	struct rule_set *set = roles_current_set(roles);
	const struct rules *own = &set->layers[RULES_OWN];
	struct service_settings *sections =
		arena_array(arena, settings->service_count, sizeof(*sections));

	keep_pids(own, PRECEDENCE_ONLINE, &settings->online, arena);
	keep_pids(own, PRECEDENCE_OFFLINE, &settings->offline, arena);
	for (size_t i = 0; i < settings->service_count; i++) {
		sections[i] = settings->services[i];
		keep_pids(own, PRECEDENCE_ONLINE, &sections[i].online, arena);
	}
	settings->services = sections;
	rule_set_release(set);
}

/* The governor ends its own claims, and a resume would make it leave the job alone for minutes. */
static bool is_held_by_hand(const struct process *process)
{
	return process->hold && process->hold->kind && !text_equal(process->hold->kind, "governor");
}

void reload_roles_release_online(struct control *control, const struct snapshot *snapshot)
{
	const struct settings *settings = control_context(control)->settings;

	if (settings->readonly || settings->dry_run)
		return;
	for_each(process, snapshot->processes, snapshot->process_count)
		if (process->role == ROLE_ONLINE && is_held_by_hand(process))
			control_act(control, &(struct action){ .kind = ACTION_RESUME,
							       .target = process->id,
							       .confirmed = true });
}

void reload_roles_remark_on_remembered(struct roles *roles, const struct snapshot *snapshot,
				       struct strbuf *report)
{
	struct strbuf pids = { 0 };
	size_t count = 0;

	for_each(process, snapshot->processes, snapshot->process_count)
		if (process->role == ROLE_ONLINE &&
		    roles_decide(roles, process).can_be_overridden && count++ < MOST_PIDS_SHOWN)
			strbuf_append_item(&pids, ", ", "%d", process->id.pid);
	if (count > MOST_PIDS_SHOWN)
		strbuf_append(&pids, " and %zu more", count - MOST_PIDS_SHOWN);
	if (count)
		strbuf_append(report,
			      "; still online by a match that is gone: %s (to let a process be "
			      "held, add offline = pid:N)",
			      pids.text);
}
