#include "control/roles/roles.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/procfs.h"
#include "control/roles/config_rules.h"
#include "control/roles/shared_rules.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "snapshot/events.h"

struct roles {
	const struct source_context *context;
	struct process_id self;
	bool is_shared;
	pthread_mutex_t refresh_lock; /* keeps an older reading from replacing a newer one */
	pthread_mutex_t lock;
	struct rules own, others, node_file;
};

static bool publishes(const struct roles *roles)
{
	return roles->is_shared &&
	       (roles->context->mode == MONITOR_CONSOLE || roles->context->mode == MONITOR_SERVE);
}

static void publish(struct roles *roles)
{
	struct error error;

	if (publishes(roles) &&
	    !shared_rules_publish(roles->context->root_fd, roles->self, &roles->own, &error))
		events_add(roles->context->events, EVENT_WARNING, "role", 0, "%s", error.text);
}

static bool configure(struct roles *roles, const struct text_list *texts,
		      enum rule_precedence precedence, struct error *error)
{
	int root_fd = roles->is_shared ? roles->context->root_fd : -1;

	for_each(text, texts->items, texts->count) {
		struct match *match = match_parse(*text, root_fd, error);

		if (!match)
			return error_prefix(error, "--%s '%.60s'",
					    precedence == PRECEDENCE_ONLINE ? "online" : "offline",
					    *text);
		if (roles->is_shared && match_is_unbound_pid(match))
			events_add(roles->context->events, EVENT_WARNING, "role", 0,
				   "no process fits %s; check the number", match_text(match));
		if (roles->is_shared && match_is_unknown_user(match))
			events_add(roles->context->events, EVENT_WARNING, "role", 0,
				   "there is no such %s; check the name, or give the uid",
				   match_text(match));
		rules_add(&roles->own, (struct rule){ .precedence = precedence, .match = match });
	}
	return true;
}

struct roles *roles_open(const struct source_context *context, bool is_shared, struct error *error)
{
	struct roles *roles = memory_alloc(1, sizeof(*roles));
	struct procfs_stat stat;

	roles->context = context;
	roles->is_shared = is_shared;
	pthread_mutex_init(&roles->lock, NULL);
	pthread_mutex_init(&roles->refresh_lock, NULL);
	if (is_shared && procfs_read_stat(context->root_fd, getpid(), &stat))
		roles->self = stat.id;
	/* A mistake in the configuration must not keep a job held. */
	if (context->mode == MONITOR_RESCUE)
		return roles;
	if (!configure(roles, &context->settings->online, PRECEDENCE_ONLINE, error) ||
	    !configure(roles, &context->settings->offline, PRECEDENCE_OFFLINE, error)) {
		roles_close(roles);
		return NULL;
	}
	if (roles->own.count)
		publish(roles);
	return roles;
}

void roles_close(struct roles *roles)
{
	if (publishes(roles))
		shared_rules_withdraw(roles->context->root_fd, roles->self);
	rules_clear(&roles->own);
	rules_clear(&roles->others);
	rules_clear(&roles->node_file);
	pthread_mutex_destroy(&roles->lock);
	pthread_mutex_destroy(&roles->refresh_lock);
	free(roles);
}

static void replace(struct roles *roles, struct rules *rules, struct rules fresh)
{
	pthread_mutex_lock(&roles->lock);
	struct rules old = *rules;

	*rules = fresh;
	pthread_mutex_unlock(&roles->lock);
	rules_clear(&old);
}

bool roles_refresh(struct roles *roles, struct error *error)
{
	struct rules others = { 0 }, node_file = { 0 };
	int root_fd = roles->context->root_fd;

	if (!roles->is_shared)
		return true;
	pthread_mutex_lock(&roles->refresh_lock);
	bool has_others = shared_rules_read_all(root_fd, roles->self, &others, error);
	bool has_file = config_rules_read(root_fd, &node_file, error);

	replace(roles, &roles->others, others);
	/* While the file is broken, what it last said goes on protecting. */
	if (has_file)
		replace(roles, &roles->node_file, node_file);
	else
		rules_clear(&node_file);
	pthread_mutex_unlock(&roles->refresh_lock);
	return has_others && has_file;
}

void roles_infer(struct roles *roles, const char *origin, const struct process_id *processes,
		 size_t count)
{
	pthread_mutex_lock(&roles->lock);
	if (rules_infer(&roles->own, origin, processes, count))
		publish(roles);
	pthread_mutex_unlock(&roles->lock);
}

static const struct rule *decide(const struct roles *roles, const struct process *process)
{
	const struct rule *best = rules_decide(&roles->own, process, NULL);

	best = rules_decide(&roles->node_file, process, best);
	return rules_decide(&roles->others, process, best);
}

static struct role_decision verdict_of(const struct rule *rule)
{
	struct role_decision verdict = { .role = ROLE_NONE };

	if (!rule || rule->precedence == PRECEDENCE_CLEARED)
		return verdict;
	const char *text = match_text(rule->match);
	size_t length = text_after(text, "pid:") ? strcspn(text, "@") : 100;

	verdict.role = rule->precedence == PRECEDENCE_OFFLINE ? ROLE_OFFLINE : ROLE_ONLINE;
	text_format(verdict.reason, sizeof(verdict.reason), "%.*s", (int)length, text);
	if (rule->origin)
		text_append(verdict.reason, sizeof(verdict.reason), ", inferred from %s",
			    rule->origin);
	else if (rule->precedence == PRECEDENCE_INFERRED_ONLINE)
		text_append(verdict.reason, sizeof(verdict.reason), ", inferred by gputop-qos %d",
			    rule->publisher);
	else if (rule->publisher)
		text_append(verdict.reason, sizeof(verdict.reason), ", set by console %d",
			    rule->publisher);
	return verdict;
}

struct role_decision roles_decide(struct roles *roles, const struct process *process)
{
	pthread_mutex_lock(&roles->lock);
	struct role_decision verdict = verdict_of(decide(roles, process));

	verdict.is_undecided = rules_are_undecided(&roles->own, process) ||
			       rules_are_undecided(&roles->node_file, process) ||
			       rules_are_undecided(&roles->others, process);
	pthread_mutex_unlock(&roles->lock);
	return verdict;
}

static bool set(struct roles *roles, const struct process *process, enum role role,
		struct error *error)
{
	static const enum rule_precedence weights[] = {
		[ROLE_NONE] = PRECEDENCE_CLEARED,
		[ROLE_ONLINE] = PRECEDENCE_ONLINE,
		[ROLE_OFFLINE] = PRECEDENCE_OFFLINE,
	};

	if (process->id.start_time <= 0)
		return error_set(error, STATUS_REFUSED,
				 "process %d is not in /proc; give it a role with --online or "
				 "--offline",
				 process->id.pid);
	struct match *match = match_of_process(process->id);

	rules_remove(&roles->own, match_text(match));
	const struct rule *rule = decide(roles, process);
	struct role_decision verdict = verdict_of(rule);

	if (role != ROLE_ONLINE && rule && rule->precedence == PRECEDENCE_ONLINE) {
		match_free(match);
		return error_set(error, STATUS_REFUSED,
				 "process %d is configured as online (%s); change that where it "
				 "is set",
				 process->id.pid, verdict.reason);
	}
	if (role == ROLE_NONE && verdict.role == ROLE_NONE)
		match_free(match);
	else
		rules_add(&roles->own, (struct rule){ .precedence = weights[role],
						      .match = match,
						      .by_hand = true });
	return true;
}

bool roles_set(struct roles *roles, const struct process *process, enum role role,
	       struct error *error)
{
	pthread_mutex_lock(&roles->lock);
	bool done = set(roles, process, role, error);

	publish(roles);
	pthread_mutex_unlock(&roles->lock);
	return done;
}
