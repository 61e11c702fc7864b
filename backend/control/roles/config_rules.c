#include "control/roles/config_rules.h"

#include <errno.h>

#include "base/files.h"
#include "qos/config.h"
#include "qos/match.h"
#include "qos/text.h"

#define KEY "online"
/* A key this close to "online" is an error, since ignoring it would leave a service unprotected. */
#define TYPO_EDITS 2

static bool add_rule_for_entry(void *rules, const struct config_entry *entry, struct error *error)
{
	if (text_equal(entry->key, "offline") || text_distance(entry->key, KEY) > TYPO_EDITS)
		return true;
	if (!text_equal(entry->key, KEY))
		return error_set(error, STATUS_USAGE, "unknown key '%s'; the nearest is '%s'",
				 entry->key, match_correct_role_advice(entry->key, KEY));
	if (entry->is_ambiguous)
		return error_set(error, STATUS_USAGE,
				 KEY ": what follows '%.60s' could be a comment or more of the "
				     "value; put the value in double quotes",
				 entry->value);
	struct match *match = match_parse_user_input(entry->value ? entry->value : "", error);

	if (!match)
		return error_prefix(error, KEY);
	rules_add(rules, (struct rule){ .precedence = PRECEDENCE_ONLINE, .match = match });
	return true;
}

bool config_rules_read(int root_fd, struct rules *rules, struct error *error)
{
	int fd = files_open(root_fd, "%s", &CONFIG_PATH[1]);

	if ((fd < 0 && errno == ENOENT) ||
	    config_read_fd(fd, CONFIG_PATH, add_rule_for_entry, rules, error))
		return true;
	error->status = STATUS_REFUSED;
	return error_prefix(error, "cannot tell what is online");
}
