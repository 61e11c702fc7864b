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
#define PATIENCE_NS (20 * NS_PER_S)

struct job {
	struct debugfs_file file;
	struct clearance clearance;
	int to_fd;
	struct outcome outcome;
	int64_t took_ns;
};

int dumps_pour(int from_fd, int to_fd)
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
	struct job *job = state;
	struct outcome *outcome = &job->outcome;

	if (!debugfs_open(&job->file, outcome) ||
	    (text_equal(job->file.name, "mqds") && !clearance_check(&job->clearance, outcome)))
		return;
	int64_t began_ns = clock_now_ns(&system_clock);
	int cause = dumps_pour(job->file.fd, job->to_fd);

	job->took_ns = clock_now_ns(&system_clock) - began_ns;
	outcome->is_read = !cause;
	if (cause)
		text_format(outcome->reason, sizeof(outcome->reason), "cannot copy it: %s",
			    strerror(cause));
}

static void release(void *state)
{
	struct job *job = state;

	debugfs_close(&job->file);
	clearance_free(&job->clearance);
	files_close(&job->to_fd);
	free(job);
}

int64_t dumps_copy(const struct settings *settings, const char *name, int to_fd,
		   struct outcome *outcome)
{
	if (settings->mqds == MQDS_NEVER && text_equal(name, "mqds")) {
		*outcome = (struct outcome){ .reason = "not read, because of --mqds never" };
		return -1;
	}
	struct source_context context = { .settings = settings,
					  .root_fd = files_open(AT_FDCWD, "/"),
					  .is_live = true };
	struct job *job = memory_alloc(1, sizeof(*job));
	struct worker *worker = worker_new("dump", run, release, job);

	debugfs_init(&job->file, name, &context);
	clearance_init(&job->clearance, &context);
	files_close(&context.root_fd);
	job->to_fd = fcntl(to_fd, F_DUPFD_CLOEXEC, 0);
	worker_begin(worker);
	*outcome = worker_wait(worker, PATIENCE_NS)
			   ? job->outcome
			   : (struct outcome){
				     .reason = "reading it hangs; check dmesg for a hung GPU"
			     };
	int64_t took_ns = outcome->is_read ? job->took_ns : -1;

	worker_abandon(worker);
	return took_ns;
}
