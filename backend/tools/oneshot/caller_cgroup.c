#include "tools/oneshot/caller_cgroup.h"

#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/procfs.h"
#include "hold/protocol/holder_identity.h"
#include "hold/protocol/types.h"
#include "qos/memory.h"
#include "qos/text.h"

#define TEXT_BYTES 16384

/* The hierarchies by which a service manager finds a unit's processes, and their mounts. */
static const struct hierarchy {
	const char *line_start, *mount;
} hierarchies[] = {
	{ "0::", "sys/fs/cgroup" },
	{ ":name=systemd:", "sys/fs/cgroup/systemd" },
};

/* Reads the pids in the caller's cgroup of @hierarchy. It fails for the machine's top cgroup. */
static bool read_members(int root_fd, pid_t caller, const struct hierarchy *hierarchy,
			 char members[TEXT_BYTES])
{
	char lines[TEXT_BYTES];

	if (files_read(root_fd, lines, sizeof(lines), "proc/%d/cgroup", caller) < 0)
		return false;
	char *path = strstr(lines, hierarchy->line_start);

	if (!path)
		return false;
	path += strlen(hierarchy->line_start);
	path[strcspn(path, "\n")] = '\0';
	/* A container sees its own cgroup as "/" too, but only the real top lacks this file. */
	if (strcmp(path, "/") == 0 &&
	    files_read(root_fd, members, TEXT_BYTES, "%s/cgroup.events", hierarchy->mount) < 0)
		return false;
	return files_read(root_fd, members, TEXT_BYTES, "%s%s/cgroup.procs", hierarchy->mount,
			  path) > 0;
}

static bool is_planned(struct process_id process, const struct hold_plan *plans, size_t plan_count)
{
	for_each(plan, plans, plan_count)
		for_each(planned, plan->processes, plan->count)
			if (process_id_equal(*planned, process))
				return true;
	return false;
}

static enum caller_cgroup classify_members(int root_fd, pid_t caller, char *members,
					   const struct hold_plan *plans, size_t plan_count)
{
	bool has_holder = false, has_other = false;
	struct holder_entry entry;
	struct procfs_stat stat;

	for (char *line; (line = strsep(&members, "\n"));) {
		int64_t pid;

		if (!text_to_int(line, 1, INT32_MAX, &pid) || pid == caller)
			continue;
		if (holder_identity_read(root_fd, (pid_t)pid, &entry) > 0 &&
		    is_planned(entry.process, plans, plan_count))
			has_holder = true;
		else if (procfs_read_stat(root_fd, (pid_t)pid, &stat))
			has_other |= strcmp(stat.name, HOLD_SUPERVISOR_NAME) != 0;
	}
	if (!has_holder)
		return CALLER_CGROUP_HAS_NO_HOLDER;
	return has_other ? CALLER_CGROUP_HAS_OTHERS : CALLER_CGROUP_ENDS_WITH_CALLER;
}

enum caller_cgroup caller_cgroup_inspect(int root_fd, pid_t caller, const struct hold_plan *plans,
					 size_t plan_count)
{
	char members[TEXT_BYTES];

	for_each(hierarchy, hierarchies, ARRAY_SIZE(hierarchies))
		if (read_members(root_fd, caller, hierarchy, members))
			return classify_members(root_fd, caller, members, plans, plan_count);
	return CALLER_CGROUP_HAS_NO_HOLDER;
}
