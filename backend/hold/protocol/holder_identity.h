/*
 * Tells a holder from any other process, and finds the holders on this node without any file of
 * ours. A holder is a process of root's with the holder's name, and its command line says which
 * process it holds. Once it has opened /dev/kfd, which it must to hold anything, KFD lists it.
 */
#ifndef HOLD_PROTOCOL_HOLDER_IDENTITY_H
#define HOLD_PROTOCOL_HOLDER_IDENTITY_H

#include "base/procfs.h"

#define KFD_PROCESSES_PATH "sys/class/kfd/kfd/proc"

struct holder_entry {
	struct process_id holder, process;
};

/* Whether a process of this name and user is a holder. Any user can give a process the name. */
bool holder_identity_matches(const char *name, uint64_t uid);

/* Returns 1 and fills in @entry if @pid is a holder, 0 if it is not, or a negative errno value. */
int holder_identity_read(int root_fd, pid_t pid, struct holder_entry *entry);

/*
 * Lists the holders that have opened /dev/kfd, in an array that the caller frees even on failure.
 * Returns 0, or a negative errno value if some may be missing. It has one file open at a time.
 */
int holder_identity_list(int root_fd, struct holder_entry **entries, size_t *count);

enum tracer_kind {
	TRACER_UNKNOWN, /* the process itself could not be read: it has probably exited */
	TRACER_NONE,
	TRACER_HOLDER,	/* during a driver call; a holder of release 0.1.0 traces throughout */
	TRACER_FOREIGN, /* a debugger, strace or the like */
};

/* Reads /proc to learn who traces @pid. Fills in @tracer for a holder or a foreign tracer. */
enum tracer_kind holder_identity_find_tracer(int root_fd, pid_t pid, struct procfs_stat *tracer);

#endif
