#include "support/scratch_tree.h"

#include <err.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char root[64];
static int root_fd;

int scratch_tree_open(void)
{
	snprintf(root, sizeof(root), "/tmp/gputop-qos-test-XXXXXX");
	if (!mkdtemp(root) || (root_fd = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
		err(1, "%s", root);
	return root_fd;
}

void scratch_tree_close(void)
{
	close(root_fd);
	scratch_tree_remove("");
}

const char *scratch_tree_path(void)
{
	return root;
}

static void make_parents(const char *path)
{
	char folder[PATH_MAX];

	for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
		snprintf(folder, sizeof(folder), "%.*s", (int)(slash - path), path);
		mkdirat(root_fd, folder, 0700);
	}
}

void scratch_tree_write(const char *path, const char *text)
{
	make_parents(path);
	int fd = openat(root_fd, path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (fd < 0 || write(fd, text, strlen(text)) != (ssize_t)strlen(text))
		err(1, "%s", path);
	close(fd);
}

void scratch_tree_link(const char *path, const char *target)
{
	make_parents(path);
	if (symlinkat(target, root_fd, path) != 0)
		err(1, "%s", path);
}

static void write_proc_file(pid_t pid, const char *name, const char *text)
{
	char path[64];

	snprintf(path, sizeof(path), "proc/%d/%s", pid, name);
	scratch_tree_write(path, text);
}

void scratch_tree_add_process(struct process_id id, pid_t parent, const char *name,
			      const char *command, const char *cgroup)
{
	char stat[256];

	snprintf(stat, sizeof(stat),
		 "%d (%s) S %d 0 0 0 0 0 0 0 0 0 0 0 0 0 20 0 1 0 %" PRId64 " 0\n", id.pid, name,
		 parent, id.start_time);
	write_proc_file(id.pid, "stat", stat);
	write_proc_file(id.pid, "status", "Name:\tany\nUid:\t0\t0\t0\t0\n");
	write_proc_file(id.pid, "cmdline", command);
	write_proc_file(id.pid, "cgroup", cgroup);
}

static int remove_entry(const char *path, const struct stat *stat, int type, struct FTW *place)
{
	(void)stat;
	(void)type;
	(void)place;
	return remove(path);
}

void scratch_tree_remove(const char *path)
{
	char whole[PATH_MAX];

	snprintf(whole, sizeof(whole), "%s/%s", root, path);
	if (nftw(whole, remove_entry, 16, FTW_DEPTH | FTW_PHYS) != 0)
		err(1, "%s", whole);
}
