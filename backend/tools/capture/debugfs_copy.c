#include "tools/capture/debugfs_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/worker.h"
#include "node/kfd/mqds_guard.h"
#include "qos/memory.h"
#include "qos/text.h"

/* Longer than a preemption may take, behind which mqds sleeps uninterruptibly. */
#define TIMEOUT_NS (20 * NS_PER_S)

struct debugfs_copy {
	struct debugfs_file file;
	struct mqds_guard guard;
	int to_fd;
	struct read_status outcome;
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

static void run(void *state)
{
	struct debugfs_copy *copy = state;
	struct read_status *outcome = &copy->outcome;

	if (!debugfs_open(&copy->file, outcome) ||
	    (text_equal(copy->file.name, "mqds") && !mqds_guard_allows_read(&copy->guard, outcome)))
		return;
	int64_t began_ns = clock_now_ns(&system_clock);
	int cause = debugfs_copy_bytes(copy->file.fd, copy->to_fd);

	copy->took_ns = clock_now_ns(&system_clock) - began_ns;
	outcome->is_read = !cause;
	if (cause)
		text_format(outcome->reason, sizeof(outcome->reason), "cannot copy it: %s",
			    strerror(cause));
}

static void release(void *state)
{
	struct debugfs_copy *copy = state;

	debugfs_close(&copy->file);
	mqds_guard_free(&copy->guard);
	files_close(&copy->to_fd);
	free(copy);
}

int64_t debugfs_copy_file(const struct settings *settings, const char *name, int to_fd,
			  struct read_status *outcome)
{
	if (settings->mqds == MQDS_NEVER && text_equal(name, "mqds")) {
		*outcome = (struct read_status){ .reason = "not read, because of --mqds never" };
		return -1;
	}
	struct source_context context = { .settings = settings,
					  .root_fd = files_open(AT_FDCWD, "/"),
					  .is_live = true };
	struct debugfs_copy *copy = memory_alloc(1, sizeof(*copy));
	struct worker *worker = worker_new("dump", run, release, copy);

	debugfs_init(&copy->file, name, &context);
	mqds_guard_init(&copy->guard, &context);
	files_close(&context.root_fd);
	copy->to_fd = fcntl(to_fd, F_DUPFD_CLOEXEC, 0);
	worker_begin(worker);
	*outcome = worker_wait(worker, TIMEOUT_NS)
			   ? copy->outcome
			   : (struct read_status){
				     .reason = "reading it hangs; check dmesg for a hung GPU"
			     };
	int64_t took_ns = outcome->is_read ? copy->took_ns : -1;

	worker_abandon(worker);
	return took_ns;
}
