#include "hold/protocol/holder_identity.h"

#include "hold/protocol/types.h"
#include "qos/text.h"

bool holder_identity_matches(const char *name, uint64_t uid)
{
	return uid == 0 && text_equal(name, HOLD_PROGRAM);
}

enum tracer_kind holder_identity_find_tracer(int root_fd, pid_t pid, struct procfs_stat *tracer)
{
	uint64_t tracer_pid, uid;

	if (!procfs_read_status(root_fd, pid, "TracerPid", 10, &tracer_pid))
		return TRACER_UNKNOWN;
	/* A tracer that cannot be read has just exited, which ended its tracing. */
	if (!tracer_pid || !procfs_read_stat(root_fd, (pid_t)tracer_pid, tracer) ||
	    !procfs_read_status(root_fd, (pid_t)tracer_pid, "Uid", 10, &uid))
		return TRACER_NONE;
	return holder_identity_matches(tracer->name, uid) ? TRACER_HOLDER : TRACER_FOREIGN;
}
