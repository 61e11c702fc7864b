#include "keys/hold_keys.h"

#include <stdlib.h>

#include "qos/memory.h"
#include "qos/text.h"
#include "tables/format.h"

/* A question names at most this many jobs, and only counts the others. */
#define MOST_NAMED_TARGETS 3

/* The prompt for a role offers these, in this order. */
static const enum role offered_roles[] = { ROLE_OFFLINE, ROLE_ONLINE, ROLE_NONE };

/* The targets are the rows that a key acts on. */
struct key_targets {
	const struct process_row **rows;
	size_t count;
	bool any_held;
};

/*
 * Has the backend record that an action on @row was refused here, so that the audit log is
 * complete.
 */
static void log_refusal(struct console *console, const struct process_row *row)
{
	if (row)
		console->backend.act(console->backend.context,
				     &(struct action){ .kind = ACTION_LOG_REFUSAL,
						       .target = row->process->id,
						       .confirmed = true });
}

/*
 * Tagged ranks of one job are adjacent, so comparing with the last target adds the job only once.
 */
static void add_target(struct key_targets *targets, const struct process_row *row)
{
	if (targets->count && targets->rows[targets->count - 1] == row)
		return;
	*ARRAY_PUSH(targets->rows, targets->count) = row;
	targets->any_held |= row->held_ranks > 0;
}

static bool has_tags(const struct console *console)
{
	return console_view(console)->has_tags && list_tagged_count(console_list(console));
}

/*
 * Returns the tagged rows, or else the selected one. With @whole_jobs, each rank is replaced by its
 * job. The caller frees the result's @rows.
 */
static struct key_targets find_targets(const struct console *console, bool whole_jobs)
{
	const struct process_row *selected = console_target(console);
	const struct list *list = console_list(console);
	struct key_targets targets = { 0 };

	if (!has_tags(console)) {
		if (selected)
			add_target(&targets, whole_jobs ? selected->job : selected);
		return targets;
	}
	for_each(listed, list->rows, list->count) {
		const struct process_row *row = listed->item;

		if (listed->is_tagged)
			add_target(&targets, whole_jobs ? row->job : row);
	}
	return targets;
}

/*
 * Works like find_targets(), but returns none if the console is read-only, and says why there are
 * none.
 */
static struct key_targets require_targets(struct console *console, bool whole_jobs)
{
	if (!console_check_can_act(console)) {
		if (!console->backend.player)
			log_refusal(console, console_target(console));
		return (struct key_targets){ 0 };
	}
	struct key_targets targets = find_targets(console, whole_jobs);

	if (!targets.count)
		console_add_event(console, EVENT_WARNING,
				  "no process is selected; choose one first");
	return targets;
}

static struct action *add_pending_action(struct console *console, enum action_kind kind,
					 const struct process_row *row)
{
	struct action *action = ARRAY_PUSH(console->pending_actions, console->pending_count);

	action->kind = kind;
	if (row)
		action->target = row->process->id;
	return action;
}

static void send_pending_actions(struct console *console)
{
	for_each(action, console->pending_actions, console->pending_count)
		console->backend.act(console->backend.context, action);
	console->awaits_outcome = console->pending_count > 0;
	console->pending_count = 0;
}

static void handle_confirm_result(struct console *console, enum prompt_outcome outcome)
{
	if (outcome != PROMPT_ACCEPTED)
		return;
	for_each(action, console->pending_actions, console->pending_count)
		action->confirmed = true;
	send_pending_actions(console);
}

/*
 * Returns a held rank of a job, or else @row. An action on a partly held job must name a held rank.
 */
static const struct process_row *find_held_rank(const struct process_row *row)
{
	for (int rank = 1; row->ranks > 1 && rank <= row->ranks; rank++)
		if (row[rank].held_ranks)
			return &row[rank];
	return row;
}

/* Adds a job to the text of a question, with the facts that the operator needs to answer it. */
static void append_target_name(struct strbuf *names, const struct process_row *row, bool resumes)
{
	int qps = rows_connected_qps(row);

	strbuf_append_item(names, ", ", "%s (", format_process(row->process).text);
	if (resumes)
		strbuf_append(names, "held by %s", format_or_unknown(row->others_hold->by));
	else
		strbuf_append(names, "no role");
	if (row->ranks > 1)
		strbuf_append(names, "; all %d ranks", row->ranks);
	else if (row->job != row)
		strbuf_append(names, "; one of %d ranks", row->job->ranks);
	if (qps && !resumes)
		strbuf_append(names, "; %d connected QP%s, so other nodes will wait", qps,
			      text_plural((size_t)qps));
	else if (!resumes && row->rows->snapshot->rdma.qps_incomplete)
		strbuf_append(names, "; its QPs are unknown, so other nodes may wait");
	strbuf_append(names, ")");
}

/* Returns true, and shows why, if @row must not be suspended. @only is set for the S key. */
static bool refuses_to_suspend(struct console *console, const struct process_row *row, bool only)
{
	if (row->role == ROLE_ONLINE) {
		log_refusal(console, row);
		console_add_event(console, EVENT_WARNING, "refused: %s %s, and is never suspended",
				  format_process(row->process).text,
				  row->ranks > 1 ? "has an online rank" : "is online");
	} else if (only && row->ranks > 1) {
		console_add_event(
			console, EVENT_WARNING,
			"S takes one process; press Enter and choose a rank, or s for all");
	} else {
		return false;
	}
	return true;
}

/*
 * Suspends or resumes the targets. If any of them is held, it only resumes, so that a mixed
 * selection never suspends a job by surprise. It asks before it suspends a job that is not marked
 * offline, and before it ends someone else's hold.
 */
static void toggle_holds(struct console *console, const struct key_targets *targets, bool only)
{
	bool resumes = targets->any_held;
	struct strbuf names = { 0 };
	size_t to_confirm = 0;

	for_each(target, targets->rows, targets->count) {
		const struct process_row *row = *target;

		if (resumes && !row->held_ranks)
			continue;
		if (!resumes && refuses_to_suspend(console, row, only))
			return;
		add_pending_action(console, resumes ? ACTION_RESUME : ACTION_SUSPEND,
				   find_held_rank(row))
			->only = only && row->ranks == 1;
		if ((resumes ? row->others_hold != NULL : row->role != ROLE_OFFLINE) &&
		    to_confirm++ < MOST_NAMED_TARGETS)
			append_target_name(&names, row, resumes);
	}
	if (!to_confirm) {
		send_pending_actions(console);
		return;
	}
	size_t unnamed = console->pending_count - MIN(to_confirm, MOST_NAMED_TARGETS);

	if (unnamed)
		strbuf_append(&names, " and %zu more", unnamed);
	prompt_open(&console->prompt, PROMPT_CONFIRM, "%s %s?", resumes ? "Resume" : "Suspend",
		    names.text);
	console->on_prompt_result = handle_confirm_result;
}

void hold_keys_toggle_job(struct console *console, struct input_event input)
{
	struct key_targets targets = require_targets(console, true);

	(void)input;
	toggle_holds(console, &targets, false);
	free(targets.rows);
}

void hold_keys_toggle_process(struct console *console, struct input_event input)
{
	struct key_targets targets = require_targets(console, false);

	(void)input;
	toggle_holds(console, &targets, true);
	free(targets.rows);
}

void hold_keys_resume_all(struct console *console, struct input_event input)
{
	(void)input;
	if (!console_check_can_act(console))
		return;
	add_pending_action(console, ACTION_RESUME_ALL, NULL);
	for_each(row, console->rows.items, console->rows.count) {
		if (row->others_hold) {
			prompt_open(&console->prompt, PROMPT_CONFIRM,
				    "Resume every job, even %s (held by %s)?",
				    format_process(row->process).text,
				    format_or_unknown(row->others_hold->by));
			console->on_prompt_result = handle_confirm_result;
			return;
		}
	}
	send_pending_actions(console);
}

void hold_keys_extend(struct console *console, struct input_event input)
{
	struct key_targets targets = require_targets(console, true);

	(void)input;
	for_each(row, targets.rows, targets.count)
		if ((*row)->held_by_us)
			add_pending_action(console, ACTION_EXTEND, find_held_rank(*row));
	if (targets.count && !console->pending_count)
		console_add_event(console, EVENT_WARNING,
				  "this console has no hold on %s to extend",
				  format_process(targets.rows[0]->process).text);
	send_pending_actions(console);
	free(targets.rows);
}

static void handle_role_result(struct console *console, enum prompt_outcome outcome)
{
	if (outcome != PROMPT_ACCEPTED)
		return;
	for_each(action, console->pending_actions, console->pending_count)
		action->role = offered_roles[console->prompt.choice];
	send_pending_actions(console);
}

void hold_keys_choose_role(struct console *console, struct input_event input)
{
	struct key_targets targets = require_targets(console, false);
	struct prompt *prompt = &console->prompt;

	(void)input;
	if (!targets.count)
		return;
	for_each(row, targets.rows, targets.count)
		for (int rank = 0; rank < (*row)->ranks; rank++)
			add_pending_action(console, ACTION_SET_ROLE,
					   *row + rank + ((*row)->ranks > 1))
				->only = true;
	prompt_open(prompt, PROMPT_CHOICE, "Role of %s",
		    format_process(targets.rows[0]->process).text);
	if (console->pending_count > 1)
		text_append(prompt->question, sizeof(prompt->question), " and %zu more",
			    console->pending_count - 1);
	for_each(role, offered_roles, ARRAY_SIZE(offered_roles)) {
		if (*role == ROLE_ONLINE && targets.rows[0]->role == ROLE_ONLINE)
			prompt->choice = prompt->choice_count;
		prompt->choices[prompt->choice_count++] = enum_word(&role_names, *role);
	}
	console->on_prompt_result = handle_role_result;
	free(targets.rows);
}

void hold_keys_leave_and_quit(struct console *console, struct input_event input)
{
	(void)input;
	console->has_quit = true;
	if (!console_check_can_act(console))
		return;
	for_each(row, console->rows.items, console->rows.count)
		console->leaves_holds |= row->held_by_us && row->ranks == 1 &&
					 !text_equal(row->process->hold->kind, "governor");
	add_pending_action(console, ACTION_LEAVE_HOLDS, NULL);
	send_pending_actions(console);
}

const char *hold_keys_toggle_label(const struct console *console)
{
	struct key_targets targets = find_targets(console, true);
	bool can_suspend = targets.count > 0;

	for_each(row, targets.rows, targets.count)
		can_suspend &= (*row)->role != ROLE_ONLINE;
	free(targets.rows);
	if (!console_can_act(console) || !(targets.any_held || can_suspend))
		return NULL;
	if (has_tags(console))
		return targets.any_held ? "Resume tagged" : "Suspend tagged";
	return targets.any_held ? "Resume" : "Suspend";
}

const char *hold_keys_resume_all_label(const struct console *console)
{
	return console_can_act(console) && rows_held_count(&console->rows) ? "Resume all" : NULL;
}

const char *hold_keys_extend_label(const struct console *console)
{
	const struct process_row *row = console_target(console);

	return row && row->job->held_by_us && row->job->left_ms.known ? "Extend" : NULL;
}

const char *hold_keys_role_label(const struct console *console)
{
	return console_can_act(console) && console_target(console) ? "Role" : NULL;
}
