#include "node/faults/faults_source.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "node/faults/fault_events.h"
#include "qos/memory.h"
#include "qos/strbuf.h"

#define SOURCE_NAME "kernel-log"
/* A read fails unless the whole record fits, and the kernel formats at most this much. */
#define RECORD_BYTES 8192
/* Under a flood of messages the rest waits for the next refresh, so that this one is not late. */
#define RECORDS_PER_REFRESH 5000

struct faults_source {
	struct source source;
	int fd;
	int failure; /* the errno value for which fd is -1 */
	const struct snapshot *before;
	struct fault_events faults;
};

static void close_log(struct faults_source *self)
{
	self->failure = errno;
	files_close(&self->fd);
}

static void read_records(struct faults_source *self, const struct snapshot *before, int64_t now_ns)
{
	char record[RECORD_BYTES + 1];

	for (int i = 0; i < RECORDS_PER_REFRESH; i++) {
		ssize_t length = read(self->fd, record, RECORD_BYTES);

		/* EPIPE means that unread records were overwritten. The next read goes on. */
		if (length < 0 && (errno == EPIPE || errno == EINTR))
			continue;
		if (length < 0 && errno != EAGAIN)
			close_log(self);
		if (length <= 0)
			return;
		record[length] = '\0';
		struct driver_line line = driver_log_parse(record);

		fault_events_add_line(&self->faults, &line, before, now_ns);
	}
}

static struct strbuf explain_failure(int failure)
{
	return strbuf_format("cannot read /dev/kmsg (%s), so memory faults and resets raise no "
			     "event; %s",
			     strerror(failure),
			     failure == EPERM || failure == EACCES
				     ? "run as root, with CAP_SYSLOG"
				     : "in a container, pass that device in");
}

static void report_faults(struct source *source, struct snapshot *draft,
			  const struct sample_request *request)
{
	struct faults_source *self = CONTAINER_OF(source, struct faults_source, source);

	if (self->fd >= 0)
		read_records(self, self->before ?: draft, request->now_ns);
	if (self->fd >= 0)
		draft_set_source(draft, SOURCE_NAME, SOURCE_OK, known_int(0), NULL);
	else
		draft_set_source(draft, SOURCE_NAME, SOURCE_UNAVAILABLE, (struct opt_int){ 0 },
				 explain_failure(self->failure).text);
	snapshot_release(self->before);
	self->before = snapshot_retain(draft);
}

static void close_source(struct source *source)
{
	struct faults_source *self = CONTAINER_OF(source, struct faults_source, source);

	files_close(&self->fd);
	snapshot_release(self->before);
	free(self);
}

struct source *faults_source_open(const struct source_context *context)
{
	struct faults_source *self = memory_alloc(1, sizeof(*self));

	self->source = (struct source){ report_faults, close_source };
	self->faults.events = context->events;
	/* files_open() sets O_NONBLOCK, so a read never waits for a message. */
	self->fd = files_open(context->root_fd, "dev/kmsg");
	if (self->fd < 0 || lseek(self->fd, 0, SEEK_END) < 0)
		close_log(self);
	return &self->source;
}
