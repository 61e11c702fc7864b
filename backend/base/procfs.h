/* What /proc says of one process. @root_fd is "/" or a captured tree. */
#ifndef BASE_PROCFS_H
#define BASE_PROCFS_H

#include <stddef.h>

#include "qos/process_id.h"

struct procfs_stat {
	struct process_id id;
	pid_t parent;
	char state;    /* 'R', 'S', 'T', 'Z', ... */
	char name[64]; /* as the process chose it: not yet safe to print */
};

bool procfs_parse_stat(const char *text, struct procfs_stat *stat);
bool procfs_read_stat(int root_fd, pid_t pid, struct procfs_stat *stat);

/* Whether the pid still belongs to that process, be it a zombie. */
bool procfs_is_same_process(int root_fd, struct process_id id);

/* The first number after "KEY:" in the status file of a process or thread. */
bool procfs_read_status(int root_fd, pid_t pid, const char *key, int base, uint64_t *value);

/* KFD lists the host's pids, so in any other pid namespace they name other processes. */
bool procfs_in_host_pid_namespace(void);

#endif
