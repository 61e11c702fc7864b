#include "control/roles/imitation.h"

#include <fnmatch.h>
#include <string.h>

#include "node/process/job_label.h"
#include "qos/memory.h"
#include "qos/text.h"

#define USE_INSTEAD "use user:NAME, or cgroup: with the whole path, as in cgroup:/system.slice/NAME"

/* A user chooses every name below the manager's cgroup, so any rest of the pattern can be met. */
static bool reaches_into(const char *pattern, const char *manager)
{
	char start[MATCH_MAX_LENGTH + 1] = "";

	for (size_t i = 0; pattern[i]; i++) {
		start[i] = pattern[i];
		if (fnmatch(start, manager, 0) == 0)
			return true;
	}
	return fnmatch(pattern, manager, FNM_LEADING_DIR) == 0;
}

/* A path into one user's slice admits only that user, as user: does. */
static bool names_one_user(const char *pattern)
{
	const char *uid = text_after(pattern, "/user.slice/user-");

	return uid && text_after(uid + strspn(uid, "0123456789"), ".");
}

static const char *describe_cgroup(const char *pattern)
{
	static const unsigned sample_uids[] = { 500, 1000, 2345, 10000, 54321, 100000, 1000000000 };
	char manager[80];

	if (pattern[0] != '/')
		return "any user can make a cgroup of that name; start the path at the root, as in "
		       "cgroup:/system.slice/NAME";
	if (names_one_user(pattern))
		return NULL;
	for_each(uid, sample_uids, ARRAY_SIZE(sample_uids)) {
		text_format(manager, sizeof(manager), "/user.slice/user-%u.slice/user@%u.service/",
			    *uid, *uid);
		if (!pattern[1] || reaches_into(pattern, manager))
			return "it reaches into the users' own cgroups; " USE_INSTEAD;
	}
	return NULL;
}

static const char *describe_job(const char *pattern, const struct system_units *units)
{
	if (strpbrk(pattern, "*?[") || (strchr(pattern, ':') && !job_label_is_unit(pattern)))
		return "any user can give that label to a cgroup of their own; " USE_INSTEAD;
	if (job_label_is_unit(pattern) && !system_units_contain(units, pattern))
		return "no system unit has that name, so any user's own unit can; install the "
		       "system unit, or use user:NAME";
	return NULL;
}

const char *imitation_explain_risk(const struct match *match, const struct system_units *units)
{
	switch (match_kind(match)) {
	case KIND_NAME:
		return "any process can take that name; " USE_INSTEAD;
	case KIND_CMD:
		return "any process can have that command line; " USE_INSTEAD;
	case KIND_CGROUP:
		return describe_cgroup(match_pattern(match));
	case KIND_JOB:
		return describe_job(match_pattern(match), units);
	default:
		return NULL;
	}
}
