#include "control/roles/system_units.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "node/process/job_label.h"
#include "qos/memory.h"
#include "qos/text.h"

static const char *const unit_folders[] = {
	"etc/systemd/system",	  "run/systemd/system",		  "run/systemd/transient",
	"run/systemd/generator",  "usr/local/lib/systemd/system", "lib/systemd/system",
	"usr/lib/systemd/system",
};
/* These are the roots of systemd's hierarchy under cgroup v2 and v1. */
static const char *const cgroup_roots[] = { "sys/fs/cgroup", "sys/fs/cgroup/systemd" };

static void add_name(struct system_units *units, const char *name)
{
	if (!system_units_contain(units, name))
		*ARRAY_PUSH(units->names, units->count) = memory_copy_text(name);
}

/* The file vllm@.service provides vllm@chat.service, and every other instance. */
static bool is_template_of(const char *file, const char *unit)
{
	const char *at = strstr(file, "@.");

	return at && strncmp(file, unit, (size_t)(at + 1 - file)) == 0 &&
	       text_equal(strrchr(unit, '.'), at + 1);
}

static void search_unit_folder(int root_fd, const char *path, const char *pattern,
			       struct system_units *units)
{
	DIR *folder = files_open_folder(root_fd, "%s", path);
	struct stat file;

	if (!folder)
		return;
	for (struct dirent *entry; (entry = readdir(folder));) {
		const char *name = is_template_of(entry->d_name, pattern) ? pattern : entry->d_name;

		/* A masked unit is a link to /dev/null, and cannot run. */
		if (job_label_is_unit(name) && (name == pattern || !fnmatch(pattern, name, 0)) &&
		    fstatat(dirfd(folder), entry->d_name, &file, 0) == 0 && S_ISREG(file.st_mode))
			add_name(units, name);
	}
	closedir(folder);
}

/* The search enters slices only, so it never reaches what a user's manager has made. */
static void search_slices(int root_fd, const char *root, const char *pattern,
			  struct system_units *units)
{
	DIR **pending = NULL;
	size_t count = 0;

	*ARRAY_PUSH(pending, count) = files_open_folder(root_fd, "%s", root);
	while (count) {
		DIR *folder = pending[count - 1];
		const struct dirent *entry = folder ? readdir(folder) : NULL;

		if (!entry) {
			if (folder)
				closedir(folder);
			count--;
		} else if (text_equal(strrchr(entry->d_name, '.'), ".slice")) {
			*ARRAY_PUSH(pending, count) =
				files_open_folder(dirfd(folder), "%s", entry->d_name);
		} else if (job_label_is_unit(entry->d_name) &&
			   !fnmatch(pattern, entry->d_name, 0)) {
			add_name(units, entry->d_name);
		}
	}
	free(pending);
}

void system_units_find(int root_fd, const char *pattern, struct system_units *units)
{
	for_each(path, unit_folders, ARRAY_SIZE(unit_folders))
		search_unit_folder(root_fd, *path, pattern, units);
	for_each(root, cgroup_roots, ARRAY_SIZE(cgroup_roots))
		search_slices(root_fd, *root, pattern, units);
}

bool system_units_contain(const struct system_units *units, const char *name)
{
	for_each(each, units->names, units->count)
		if (text_equal(*each, name))
			return true;
	return false;
}

bool system_units_equal(const struct system_units *one, const struct system_units *other)
{
	for_each(name, one->names, one->count)
		if (!system_units_contain(other, *name))
			return false;
	return one->count == other->count;
}

struct system_units system_units_copy(const struct system_units *units)
{
	struct system_units copy = { 0 };

	for_each(name, units->names, units->count)
		*ARRAY_PUSH(copy.names, copy.count) = memory_copy_text(*name);
	return copy;
}

void system_units_clear(struct system_units *units)
{
	for_each(name, units->names, units->count)
		free(*name);
	free(units->names);
	*units = (struct system_units){ 0 };
}
