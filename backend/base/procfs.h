/*
 * Reads what /proc says about one process. Each @root_fd is "/" or a captured tree. These files do
 * not wait for the process, as its maps and cmdline do.
 */
#ifndef BASE_PROCFS_H
#define BASE_PROCFS_H

#include <stddef.h>

#include "qos/process_id.h"

#define PROCFS_STATUS_BYTES 16384 /* room for a status file */

/* The fields of /proc/PID/stat that we use. */
struct procfs_stat {
	struct process_id id;
	pid_t parent;
	unsigned flags;	      /* the kernel's PF_* bits */
	char state;	      /* 'R', 'S', 'T', 'Z', ... */
	uint64_t stack_start; /* the address of its first stack; 0 if we may not see it */
	char name[64];	      /* as the process chose it: not yet safe to print */
};

bool procfs_parse_stat(const char *text, struct procfs_stat *stat);
bool procfs_read_stat(int root_fd, pid_t pid, struct procfs_stat *stat);

/* Returns whether the pid still belongs to that process, even if it is a zombie by now. */
bool procfs_is_same_process(int root_fd, struct process_id id);

/* Reads the first number after "KEY:" in the status file of a process or thread. */
bool procfs_read_status(int root_fd, pid_t pid, const char *key, int base, uint64_t *value);
/* Does that for the text of such a file. */
bool procfs_parse_status(const char *text, const char *key, int base, uint64_t *value);

/*
 * Returns whether we run in the host's pid namespace. KFD lists the host's pids, so in any other
 * namespace they name other processes.
 */
bool procfs_in_host_pid_namespace(void);

#endif
