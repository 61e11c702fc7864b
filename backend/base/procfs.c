#include "base/procfs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"

/* These are the numbers of fields of /proc/PID/stat, as proc(5) counts them. */
#define PARENT_FIELD 4
#define FLAGS_FIELD 9
#define START_TIME_FIELD 22
#define STACK_START_FIELD 28
/*
 * This is the kernel's PROC_PID_INIT_INO. The NSpid line of the status file cannot be used in its
 * place: under a container's own /proc it shows one number, as on the host.
 */
#define HOST_PID_NAMESPACE_INODE 0xEFFFFFFCU

bool procfs_parse_stat(const char *text, struct procfs_stat *stat)
{
	/* The name may itself hold parentheses and spaces. */
	const char *open = strchr(text, '('), *close = strrchr(text, ')');

	if (!open || !close || close < open || close[1] != ' ' || !close[2])
		return false;
	*stat = (struct procfs_stat){ .id.pid = (pid_t)strtol(text, NULL, 10), .state = close[2] };
	snprintf(stat->name, sizeof(stat->name), "%.*s", (int)(close - open - 1), open + 1);

	const char *space = close + 1;

	for (int field = PARENT_FIELD; field <= START_TIME_FIELD; field++) {
		space = strchr(space + 1, ' ');
		if (!space)
			return false;
		if (field == PARENT_FIELD)
			stat->parent = (pid_t)strtol(space, NULL, 10);
		else if (field == FLAGS_FIELD)
			stat->flags = (unsigned)strtoul(space, NULL, 10);
	}
	stat->id.start_time = strtoll(space, NULL, 10);
	for (int field = START_TIME_FIELD; space && field < STACK_START_FIELD; field++)
		space = strchr(space + 1, ' ');
	stat->stack_start = space ? strtoull(space, NULL, 10) : 0;
	return true;
}

bool procfs_read_stat(int root_fd, pid_t pid, struct procfs_stat *stat)
{
	char text[1024];

	return files_read(root_fd, text, sizeof(text), "proc/%d/stat", pid) > 0 &&
	       procfs_parse_stat(text, stat);
}

bool procfs_is_same_process(int root_fd, struct process_id id)
{
	struct procfs_stat stat;

	return procfs_read_stat(root_fd, id.pid, &stat) && process_id_equal(stat.id, id);
}

bool procfs_read_status(int root_fd, pid_t pid, const char *key, int base, uint64_t *value)
{
	char text[PROCFS_STATUS_BYTES];

	return files_read(root_fd, text, sizeof(text), "proc/%d/status", pid) >= 0 &&
	       procfs_parse_status(text, key, base, value);
}

bool procfs_parse_status(const char *text, const char *key, int base, uint64_t *value)
{
	char label[32], *end;

	/* The kernel escapes newlines in the name, so a process cannot forge a line. */
	snprintf(label, sizeof(label), "\n%s:", key);
	const char *line = strstr(text, label);

	if (!line)
		return false;
	line += strlen(label);
	*value = strtoull(line, &end, base);
	return end != line;
}

bool procfs_in_host_pid_namespace(void)
{
	struct stat namespace;

	return stat("/proc/self/ns/pid", &namespace) == 0 &&
	       namespace.st_ino == HOST_PID_NAMESPACE_INODE;
}
