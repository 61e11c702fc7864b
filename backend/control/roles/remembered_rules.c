#include "control/roles/remembered_rules.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "control/roles/role_folder.h"
#include "node/process/job_label.h"
#include "qos/memory.h"
#include "qos/text.h"

#define SUFFIX "online"
#define VERSION_PREFIX "1 "
#define FILE_SIZE (MATCH_MAX_LENGTH + 32)
#define UNKNOWN_ORIGIN "an unknown match"

static bool is_worth_remembering(const struct rule *rule, const struct process *process)
{
	struct job_labels labels;

	/* A role that is given to the process itself needs no launcher, and its giver may undo it.
	 */
	if (match_is_process(rule->match, process->id) || rule->precedence == PRECEDENCE_OFFLINE ||
	    rule->precedence == PRECEDENCE_CLEARED)
		return false;
	/* A user's unit must not become online for good while a system unit of its name is away. */
	job_labels_parse(process->cgroup ?: "", &labels);
	return match_kind(rule->match) != KIND_JOB || !labels.is_user_unit;
}

const struct rule *remembered_rules_find_cause(const struct rule_set *set,
					       const struct process *process, bool includes_own)
{
	const struct rules *remembered = &set->layers[RULES_REMEMBERED];
	const struct rule *best = NULL;

	if (process->id.start_time <= 0)
		return NULL;
	for_each(rule, remembered->items, remembered->count)
		if (match_is_process(rule->match, process->id))
			best = rule;
	for (enum rule_layer layer = 0; layer < RULES_REMEMBERED; layer++) {
		if (layer == RULES_OWN && !includes_own)
			continue;
		for_each(rule, set->layers[layer].items, set->layers[layer].count)
			if ((!best || rule->precedence > best->precedence) &&
			    is_worth_remembering(rule, process) &&
			    rule_covers(rule, process, &set->system_units))
				best = rule;
	}
	return best && !best->is_remembered ? best : NULL;
}

static void add_rule(struct rules *rules, struct process_id process,
		     enum rule_precedence precedence, const char *origin)
{
	for_each(rule, rules->items, rules->count) {
		if (!match_is_process(rule->match, process))
			continue;
		if (rule->precedence >= precedence)
			return;
		rules_remove(rules, rule);
		break;
	}
	rules_add(rules, (struct rule){ .precedence = precedence,
					.match = match_of_process(process),
					.origin = memory_copy_text(origin),
					.is_remembered = true });
}

void remembered_rules_add(struct rules *rules, struct process_id process, const struct rule *cause)
{
	add_rule(rules, process, cause->precedence, match_text(cause->match));
}

/* Returns the MATCH within @text, or NULL if the file is missing, damaged or of a later version. */
static const char *read_file(int folder_fd, const char *name, char text[FILE_SIZE],
			     enum rule_precedence *precedence)
{
	static const enum rule_precedence allowed[] = { PRECEDENCE_INFERRED_ONLINE,
							PRECEDENCE_ONLINE };
	ssize_t length = files_read(folder_fd, text, FILE_SIZE, "%s", name);

	if (length <= 0 || text[length - 1] != '\n' || !text_after(text, VERSION_PREFIX))
		return NULL;
	text[length - 1] = '\0';
	for_each(each, allowed, ARRAY_SIZE(allowed)) {
		const char *rest =
			text_after(text + strlen(VERSION_PREFIX), rule_precedence_word(*each));

		if (rest && *rest == ' ') {
			*precedence = *each;
			return rest + 1;
		}
	}
	return NULL;
}

/* The name alone says that the process was online, so a file that cannot be read protects too. */
static void load_file(int folder_fd, const char *name, struct process_id process,
		      struct rules *rules)
{
	enum rule_precedence precedence = PRECEDENCE_ONLINE;
	char text[FILE_SIZE];
	const char *origin = read_file(folder_fd, name, text, &precedence);

	add_rule(rules, process, precedence, origin ?: UNKNOWN_ORIGIN);
}

bool remembered_rules_load(int root_fd, struct rules *rules, struct error *error)
{
	for (size_t i = rules->count; i-- > 0;)
		if (role_folder_owner_has_exited(root_fd, match_process(rules->items[i].match)))
			rules_remove(rules, &rules->items[i]);
	int folder_fd = role_folder_open(root_fd, false);

	if (folder_fd < 0)
		return errno == ENOENT || role_folder_set_error(error, "read");
	DIR *folder = memory_require(fdopendir(folder_fd));

	for (struct dirent *entry; (entry = readdir(folder));) {
		struct process_id process;

		if (!role_folder_parse_name(entry->d_name, SUFFIX, &process))
			continue;
		if (role_folder_owner_has_exited(root_fd, process))
			unlinkat(folder_fd, entry->d_name, 0);
		else
			load_file(folder_fd, entry->d_name, process, rules);
	}
	closedir(folder);
	return true;
}

static bool store_rule(int folder_fd, struct process_id self, const struct rule *rule)
{
	char name[ROLE_FILE_NAME_SIZE], text[FILE_SIZE];
	enum rule_precedence stored;

	role_folder_format_name(match_process(rule->match), SUFFIX, name);
	if (read_file(folder_fd, name, text, &stored) && stored >= rule->precedence)
		return true;
	snprintf(text, sizeof(text), VERSION_PREFIX "%s %.*s\n",
		 rule_precedence_word(rule->precedence), MATCH_MAX_LENGTH, rule->origin);
	return role_folder_replace_file(folder_fd, self, name, text);
}

bool remembered_rules_store(int root_fd, struct process_id self, const struct rules *rules,
			    struct error *error)
{
	if (!rules->count)
		return true;
	int folder_fd = role_folder_open(root_fd, true);
	bool is_done = folder_fd >= 0;

	for_each(rule, rules->items, rules->count)
		is_done = is_done && store_rule(folder_fd, self, rule);
	files_close(&folder_fd);
	return is_done || role_folder_set_error(error, "publish");
}
