#include "control/roles/roles.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/procfs.h"
#include "control/roles/announcements.h"
#include "control/roles/config_rules.h"
#include "control/roles/remembered_rules.h"
#include "control/roles/shared_rules.h"
#include "qos/memory.h"
#include "snapshot/events.h"

/* The locks are taken in the order of their declaration. No regex is matched under any of them. */
struct roles {
	atomic_uint references;
	int root_fd;	   /* our own copy, or -1 if the node's files are not used */
	int units_root_fd; /* another copy, for anyone on a live node, or -1 */
	int announce_fd;   /* -1 if the tree has no such file */
	struct process_id self;
	bool is_long_running; /* this is a console or the daemon */
	atomic_bool lacks_shared_rules;

	/* This is held while the files are read, so that an older reading cannot replace a newer.
	 */
	pthread_mutex_t refresh_lock;

	/* This is held to build the next set and to publish it. It guards the next three members.
	 */
	pthread_mutex_t edit_lock;
	bool publishes;	       /* false after the close */
	struct events *events; /* valid while `publishes` is true */
	bool has_warned;       /* of the present failure to publish */

	/* This is held only to replace or to retain `set`. Replacing it needs edit_lock as well. */
	pthread_mutex_t set_lock;
	struct rule_set *set;
	_Atomic uint64_t version;
};

/* It needs edit_lock. */
static void replace_set(struct roles *roles, struct rule_set *next)
{
	struct rule_set *old = roles->set;

	pthread_mutex_lock(&roles->set_lock);
	roles->set = next;
	roles->version = next->version;
	pthread_mutex_unlock(&roles->set_lock);
	rule_set_release(old);
}

/* Takes over @rules, and returns whether they differ from the old ones. It needs edit_lock. */
static bool replace_layer(struct roles *roles, enum rule_layer layer, struct rules rules)
{
	if (rules_equal(&roles->set->layers[layer], &rules)) {
		rules_clear(&rules);
		return false;
	}
	replace_set(roles, rule_set_with_layer(roles->set, layer, rules));
	return true;
}

/*
 * Returns this program's rules, and one for each process that they made online earlier. The
 * announced checksum then covers those processes too, and older versions learn of them.
 */
static struct rules list_rules_to_publish(const struct rule_set *set)
{
	const struct rules *remembered = &set->layers[RULES_REMEMBERED];
	struct rules rules = rules_copy(&set->layers[RULES_OWN]);

	for_each(rule, remembered->items, remembered->count)
		if (rule_set_has_origin(set, RULES_OWN, rule) ||
		    rule_set_has_origin(set, RULES_CONFIG, rule))
			rules_add(&rules, (struct rule){ .precedence = rule->precedence,
							 .match = match_retain(rule->match) });
	return rules;
}

/* Writes whatever /run lacks of this program's rules, the folder included. It needs edit_lock. */
static void publish_own_rules(struct roles *roles)
{
	struct error error;

	if (!roles->publishes)
		return;
	struct rules rules = list_rules_to_publish(roles->set);
	bool is_done = remembered_rules_store(roles->root_fd, roles->self,
					      &roles->set->layers[RULES_REMEMBERED], &error);

	is_done &= shared_rules_publish(roles->root_fd, roles->announce_fd, roles->self, &rules,
					&error);
	if (!is_done && !roles->has_warned)
		events_add(roles->events, EVENT_WARNING, "role", 0, "%s", error.text);
	if (is_done && roles->has_warned)
		events_add(roles->events, EVENT_INFO, "role", 0, "the roles are published again");
	roles->has_warned = !is_done;
	rules_clear(&rules);
}

/* Adds a rule for each MATCH in @texts, and warns of those that can match nothing on this node. */
static bool parse_option(const struct roles *roles, const struct text_list *texts,
			 enum rule_precedence precedence, struct rules *rules, struct error *error)
{
	for_each(text, texts->items, texts->count) {
		struct match *match = match_parse(*text, roles->root_fd, error);

		if (!match)
			return error_prefix(error, "--%s '%.60s'",
					    precedence == PRECEDENCE_ONLINE ? "online" : "offline",
					    *text);
		if (roles->root_fd >= 0 && match_is_unbound_pid(match))
			events_add(roles->events, EVENT_WARNING, "role", 0,
				   "no process fits %s; check the number", match_text(match));
		if (roles->root_fd >= 0 && match_is_unknown_user(match))
			events_add(roles->events, EVENT_WARNING, "role", 0,
				   "there is no such %s; check the name, or give the uid",
				   match_text(match));
		rules_add(rules, (struct rule){ .precedence = precedence, .match = match });
	}
	return true;
}

bool roles_configure(struct roles *roles, const struct settings *settings, struct error *error)
{
	struct rules own = { 0 };

	if (!parse_option(roles, &settings->online, PRECEDENCE_ONLINE, &own, error) ||
	    !parse_option(roles, &settings->offline, PRECEDENCE_OFFLINE, &own, error)) {
		rules_clear(&own);
		return false;
	}
	pthread_mutex_lock(&roles->edit_lock);
	const struct rules *before = &roles->set->layers[RULES_OWN];

	for_each(rule, before->items, before->count)
		if (rule->is_manual || rule->origin)
			rules_add_copy(&own, rule);
	if (replace_layer(roles, RULES_OWN, own))
		publish_own_rules(roles);
	pthread_mutex_unlock(&roles->edit_lock);
	return true;
}

static bool use_node_files(struct roles *roles, const struct source_context *context,
			   struct error *error)
{
	struct procfs_stat stat;

	roles->root_fd = fcntl(context->root_fd, F_DUPFD_CLOEXEC, 0);
	if (roles->root_fd >= 0)
		roles->announce_fd = announcements_open(roles->root_fd);
	if (roles->root_fd < 0 || (roles->announce_fd < 0 && errno != ENOENT))
		return error_set(error, STATUS_FAILED, "cannot open the node's roles: %s",
				 strerror(errno));
	if (procfs_read_stat(roles->root_fd, getpid(), &stat))
		roles->self = stat.id;
	roles->publishes = roles->is_long_running = context->flags.publishes_roles;
	return true;
}

struct roles *roles_open(const struct source_context *context, bool is_shared, struct error *error)
{
	struct roles *roles = memory_alloc(1, sizeof(*roles));

	roles->references = 1;
	roles->root_fd = roles->units_root_fd = roles->announce_fd = -1;
	if ((is_shared || context->is_live) && !context->flags.ignores_roles)
		files_ensure_dup(&roles->units_root_fd, context->root_fd);
	roles->events = context->events;
	roles->set = rule_set_new();
	pthread_mutex_init(&roles->refresh_lock, NULL);
	pthread_mutex_init(&roles->edit_lock, NULL);
	pthread_mutex_init(&roles->set_lock, NULL);
	if (context->flags.ignores_roles ||
	    ((!is_shared || use_node_files(roles, context, error)) &&
	     roles_configure(roles, context->settings, error)))
		return roles;
	roles_close(roles);
	return NULL;
}

void roles_close(struct roles *roles)
{
	pthread_mutex_lock(&roles->edit_lock);
	if (roles->publishes)
		shared_rules_withdraw(roles->root_fd, roles->announce_fd, roles->self);
	roles->publishes = false;
	pthread_mutex_unlock(&roles->edit_lock);
	roles_release(roles);
}

struct roles *roles_retain(struct roles *roles)
{
	roles->references++;
	return roles;
}

void roles_release(struct roles *roles)
{
	if (--roles->references)
		return;
	rule_set_release(roles->set);
	files_close(&roles->root_fd);
	files_close(&roles->units_root_fd);
	files_close(&roles->announce_fd);
	pthread_mutex_destroy(&roles->refresh_lock);
	pthread_mutex_destroy(&roles->edit_lock);
	pthread_mutex_destroy(&roles->set_lock);
	free(roles);
}

uint64_t roles_version(const struct roles *roles)
{
	return roles->version;
}

struct rule_set *roles_current_set(struct roles *roles)
{
	pthread_mutex_lock(&roles->set_lock);
	struct rule_set *set = rule_set_retain(roles->set);

	pthread_mutex_unlock(&roles->set_lock);
	return set;
}

/* It needs refresh_lock. */
static bool refresh_rules(struct roles *roles, struct error *error)
{
	struct rules shared = { 0 }, config = { 0 };
	bool has_shared = shared_rules_read_all(roles->root_fd, roles->announce_fd, roles->self,
						&shared, error);
	bool has_config = config_rules_read(roles->root_fd, &config, error);

	pthread_mutex_lock(&roles->edit_lock);
	struct rules remembered = rules_copy(&roles->set->layers[RULES_REMEMBERED]);

	/* A repair writes these files first, so they are whole if the shared rules were. */
	has_shared &= remembered_rules_load(roles->root_fd, &remembered, error);
	replace_layer(roles, RULES_REMEMBERED, remembered);
	replace_layer(roles, RULES_SHARED, shared);
	/* While the configuration file is broken, its last good rules go on protecting. */
	if (has_config)
		replace_layer(roles, RULES_CONFIG, config);
	else
		rules_clear(&config);
	publish_own_rules(roles);
	pthread_mutex_unlock(&roles->edit_lock);
	roles->lacks_shared_rules = !has_shared;
	return has_shared && has_config;
}

/* It needs refresh_lock. */
static void refresh_system_units(struct roles *roles)
{
	struct rule_set *set = roles_current_set(roles);
	struct system_units units = { 0 };

	for_each(rules, set->layers, RULE_LAYER_COUNT)
		for_each(rule, rules->items, rules->count)
			if (rule->precedence == PRECEDENCE_ONLINE &&
			    match_kind(rule->match) == KIND_JOB)
				system_units_find(roles->units_root_fd, match_pattern(rule->match),
						  &units);
	rule_set_release(set);
	pthread_mutex_lock(&roles->edit_lock);
	if (system_units_equal(&units, &roles->set->system_units))
		system_units_clear(&units);
	else
		replace_set(roles, rule_set_with_units(roles->set, units));
	pthread_mutex_unlock(&roles->edit_lock);
}

bool roles_refresh(struct roles *roles, struct error *error)
{
	pthread_mutex_lock(&roles->refresh_lock);
	bool is_whole = roles->root_fd < 0 || refresh_rules(roles, error);

	if (roles->units_root_fd >= 0)
		refresh_system_units(roles);
	pthread_mutex_unlock(&roles->refresh_lock);
	return is_whole;
}

bool roles_lack_shared_rules(const struct roles *roles)
{
	return roles->lacks_shared_rules;
}

struct role_decision roles_decide(struct roles *roles, const struct process *process)
{
	struct rule_set *set = roles_current_set(roles);
	struct role_decision decision = rule_set_decide(set, process);

	rule_set_release(set);
	return decision;
}

/* Remembers the online @process, unless it is remembered already or needs no memory. */
static void remember_process(struct roles *roles, const struct rule_set *set,
			     const struct process *process)
{
	/* The options of a command that runs once bind no other program. */
	const struct rule *cause =
		remembered_rules_find_cause(set, process, roles->is_long_running);
	struct error ignored;

	if (!cause)
		return;
	pthread_mutex_lock(&roles->edit_lock);
	struct rules remembered = rules_copy(&roles->set->layers[RULES_REMEMBERED]);

	remembered_rules_add(&remembered, process->id, cause);
	if (replace_layer(roles, RULES_REMEMBERED, remembered)) {
		if (roles->is_long_running)
			publish_own_rules(roles);
		else
			remembered_rules_store(roles->root_fd, roles->self,
					       &roles->set->layers[RULES_REMEMBERED], &ignored);
	}
	pthread_mutex_unlock(&roles->edit_lock);
}

uint64_t roles_assign(struct roles *roles, struct snapshot *draft)
{
	struct rule_set *set = roles_current_set(roles);
	uint64_t version = set->version;

	for_each(process, draft->processes, draft->process_count) {
		process->role = rule_set_decide(set, process).role;
		if (process->role == ROLE_ONLINE && roles->root_fd >= 0)
			remember_process(roles, set, process);
	}
	rule_set_release(set);
	return version;
}

void roles_infer(struct roles *roles, const char *origin, const struct process_id *processes,
		 size_t count)
{
	pthread_mutex_lock(&roles->edit_lock);
	struct rules own = rules_copy(&roles->set->layers[RULES_OWN]);

	rules_infer(&own, origin, processes, count);
	if (replace_layer(roles, RULES_OWN, own))
		publish_own_rules(roles);
	pthread_mutex_unlock(&roles->edit_lock);
}

/*
 * Returns the role that @process would have if the operator had never set one for it. *@is_fixed
 * says whether a rule makes it online that the operator cannot override.
 */
static struct role_decision
decide_without_manual_rule(struct roles *roles, const struct process *process, bool *is_fixed)
{
	struct rule_set *current = roles_current_set(roles);
	struct rules own = rules_copy(&current->layers[RULES_OWN]);

	rules_remove_manual(&own, process->id);
	struct rule_set *trial = rule_set_with_layer(current, RULES_OWN, own);
	const struct rule *rule = rule_set_find_rule(trial, process);
	struct role_decision decision = rule_set_decide(trial, process);

	*is_fixed = rule && rule->precedence == PRECEDENCE_ONLINE && !decision.can_be_overridden;
	rule_set_release(trial);
	rule_set_release(current);
	return decision;
}

bool roles_set(struct roles *roles, const struct process *process, enum role role,
	       struct error *error)
{
	static const enum rule_precedence precedences[] = {
		[ROLE_NONE] = PRECEDENCE_CLEARED,
		[ROLE_ONLINE] = PRECEDENCE_ONLINE,
		[ROLE_OFFLINE] = PRECEDENCE_OFFLINE,
	};
	bool is_fixed;

	if (process->id.start_time <= 0)
		return error_set(error, STATUS_REFUSED,
				 "process %d is not in /proc; give it a role with --online or "
				 "--offline",
				 process->id.pid);
	struct role_decision otherwise = decide_without_manual_rule(roles, process, &is_fixed);
	bool is_refused = is_fixed && role != ROLE_ONLINE;

	pthread_mutex_lock(&roles->edit_lock);
	struct rules own = rules_copy(&roles->set->layers[RULES_OWN]);

	rules_remove_manual(&own, process->id);
	if (!is_refused && (role != ROLE_NONE || otherwise.role != ROLE_NONE))
		rules_add(&own, (struct rule){ .precedence = precedences[role],
					       .match = match_of_process(process->id),
					       .is_manual = true });
	replace_layer(roles, RULES_OWN, own);
	publish_own_rules(roles);
	pthread_mutex_unlock(&roles->edit_lock);
	return !is_refused ||
	       error_set(error, STATUS_REFUSED,
			 "process %d is configured as online (%s); change that where it is set",
			 process->id.pid, otherwise.reason);
}
