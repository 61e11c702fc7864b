#include "tools/capture/debugfs_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/files.h"
#include "base/worker.h"
#include "node/kfd/mqds_guard.h"
#include "node/kfd/rls_guard.h"
#include "qos/memory.h"
#include "qos/text.h"

/* This is longer than a preemption may take, during which a read of mqds sleeps uninterruptibly. */
#define TIMEOUT_NS (20 * NS_PER_S)

/* This is the state of one copy. The worker owns it, and frees it, if the read hangs. */
struct debugfs_copy {
	struct debugfs_file file;
	struct mqds_guard guard;
	int memory_fd; /* receives the copy */
	struct read_status status;
	int64_t took_ns;
};

int debugfs_copy_bytes(int from_fd, int to_fd)
{
	char buffer[64 * KIB];
	size_t total = 0;

	for (ssize_t got; (got = read(from_fd, buffer, sizeof(buffer)));) {
		if (got < 0)
			return errno;
		if ((total += (size_t)got) > LIMIT_DEBUGFS_BYTES)
			return EFBIG;
		for (ssize_t done = 0, put; done < got; done += put) {
			put = write(to_fd, buffer + done, (size_t)(got - done));
			if (put < 0)
				return errno;
		}
	}
	return 0;
}

/* Returns 0 or an errno value. Where rls must not be read, its copy stays empty. */
static int copy_rls(struct debugfs_copy *copy)
{
	topology_update(&copy->guard.topology, copy->file.root_fd);
	enum rls_access access = rls_guard_choose_access(&copy->guard.topology);

	if (!rls_guard_begin_read(&copy->file, access, &copy->status))
		return copy->status.is_read ? 0 : EBUSY;
	int cause = debugfs_copy_bytes(copy->file.fd, copy->memory_fd);

	rls_guard_end_read(&copy->file, access);
	return cause;
}

static void copy_on_worker(void *state)
{
	struct debugfs_copy *copy = state;
	struct read_status *status = &copy->status;

	if (!debugfs_open(&copy->file, status) ||
	    (text_equal(copy->file.name, "mqds") && !mqds_guard_allows_read(&copy->guard, status)))
		return;
	copy->memory_fd = memfd_create(copy->file.name, MFD_CLOEXEC);
	int cause = copy->memory_fd < 0 ? errno : 0;
	int64_t began_ns = clock_now_ns(&system_clock);

	if (!cause)
		cause = text_equal(copy->file.name, "rls")
				? copy_rls(copy)
				: debugfs_copy_bytes(copy->file.fd, copy->memory_fd);
	copy->took_ns = clock_now_ns(&system_clock) - began_ns;
	status->is_read = !cause;
	if (cause && !status->reason[0])
		text_format(status->reason, sizeof(status->reason), "cannot copy it: %s",
			    strerror(cause));
}

static void free_copy(void *state)
{
	struct debugfs_copy *copy = state;

	debugfs_close(&copy->file);
	mqds_guard_free(&copy->guard);
	files_close(&copy->memory_fd);
	free(copy);
}

static struct debugfs_copy *new_copy(const struct settings *settings, const char *name)
{
	struct source_context context = { .settings = settings,
					  .root_fd = files_open(AT_FDCWD, "/"),
					  .is_live = true };
	struct debugfs_copy *copy = memory_alloc(1, sizeof(*copy));

	copy->memory_fd = -1;
	debugfs_init(&copy->file, name, &context);
	mqds_guard_init(&copy->guard, &context);
	files_close(&context.root_fd);
	return copy;
}

int debugfs_copy_file(const struct settings *settings, const char *name, int64_t *took_ns,
		      struct read_status *status)
{
	int fd = -1;

	if (settings->mqds == MQDS_NEVER && text_equal(name, "mqds")) {
		*status = (struct read_status){ .reason = "not read, because of --mqds never" };
		return -1;
	}
	struct debugfs_copy *copy = new_copy(settings, name);

	if (!worker_run_for("dump", copy_on_worker, free_copy, copy, TIMEOUT_NS)) {
		*status = (struct read_status){
			.reason = "reading it hangs; check dmesg for a hung GPU"
		};
		return -1;
	}
	*status = copy->status;
	if (took_ns)
		*took_ns = copy->took_ns;
	if (status->is_read) {
		fd = copy->memory_fd;
		copy->memory_fd = -1;
		lseek(fd, 0, SEEK_SET);
	}
	free_copy(copy);
	return fd;
}
