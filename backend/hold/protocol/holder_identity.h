/* Tells a holder from any other process. Every part of the program that must do so asks here. */
#ifndef HOLD_PROTOCOL_HOLDER_IDENTITY_H
#define HOLD_PROTOCOL_HOLDER_IDENTITY_H

#include "base/procfs.h"

/* Whether a process of this name and user is a holder. Any user can give a process the name. */
bool holder_identity_matches(const char *name, uint64_t uid);

enum tracer_kind {
	TRACER_UNKNOWN, /* the process itself could not be read: it has probably exited */
	TRACER_NONE,
	TRACER_HOLDER,
	TRACER_FOREIGN, /* a debugger, strace or the like */
};

/* Reads /proc to learn who traces @pid. Fills in @tracer for a holder or a foreign tracer. */
enum tracer_kind holder_identity_find_tracer(int root_fd, pid_t pid, struct procfs_stat *tracer);

#endif
