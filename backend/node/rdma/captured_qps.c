#include "node/rdma/captured_qps.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/files.h"
#include "qos/capture.h"
#include "qos/limits.h"
#include "snapshot/draft.h"
#include "snapshot/schema.h"

#define SNAPSHOT_BYTES (64 * MIB)

static const struct snapshot *read_snapshot(int fd, struct error *error)
{
	struct stat status;

	if (fstat(fd, &status) != 0 || status.st_size > (off_t)SNAPSHOT_BYTES) {
		error_set(error, STATUS_FAILED, "larger than the limit of %zu MiB",
			  SNAPSHOT_BYTES / MIB);
		return NULL;
	}
	char *text = memory_alloc((size_t)status.st_size + 1, 1);
	ssize_t length = files_reread(fd, text, (size_t)status.st_size + 1);
	const struct snapshot *snapshot = snapshot_from_json(text, (size_t)MAX(length, 0), error);

	free(text);
	return snapshot;
}

struct qp_dump_result captured_qps_read(int root_fd)
{
	struct qp_dump_result result = {
		.problem = "this captured tree holds no QPs; run on the node to see "
			   "them, or save it with `gputop-qos capture`"
	};
	int fd = files_open(root_fd, CAPTURE_SNAPSHOT);
	struct error error;

	if (fd < 0)
		return result;
	const struct snapshot *snapshot = read_snapshot(fd, &error);

	files_close(&fd);
	if (!snapshot) {
		result.problem = arena_format(&result.arena, CAPTURE_SNAPSHOT ": %s", error.text);
		return result;
	}
	struct rdma qps = { .qps = snapshot->rdma.qps, .qp_count = snapshot->rdma.qp_count };

	schema_copy(&rdma_schema, &result.arena, &result.all, &qps);
	draft_sort_qps(&result.all);
	result.problem = snapshot->rdma.qps_incomplete
				 ? "not all QPs could be read at the time; capture the node again"
				 : NULL;
	snapshot_release(snapshot);
	return result;
}
