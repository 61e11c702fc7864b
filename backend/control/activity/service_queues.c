#include "control/activity/service_queues.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"

/* After one read has taken this long, what the queues last showed is out of date. */
#define BLOCKED_NS NS_PER_S

static void explain_missing_addresses(struct service_queues *self, const struct snapshot *snapshot,
				      pid_t pid)
{
	const struct source_status *mqds = snapshot_source(snapshot, "mqds");

	text_format(self->obstacle, sizeof(self->obstacle),
		    "debugfs has not shown where process %d keeps its queues' indices%s%s", pid,
		    mqds && mqds->reason ? "; mqds: " : "",
		    mqds && mqds->reason ? mqds->reason : "");
}

static struct watched_queue *list_queues(struct service_queues *self,
					 const struct snapshot *snapshot, size_t *count)
{
	struct watched_queue *queues = NULL;

	for_each(process, snapshot->processes, snapshot->process_count) {
		for_each(queue, process->queues, process->queue_count) {
			if (queue->type != QUEUE_COMPUTE ||
			    !self->is_wanted(self->context, process, queue))
				continue;
			/* Without its start time, a process cannot be told from a later one. */
			if (!process->id.start_time)
				text_format(self->obstacle, sizeof(self->obstacle),
					    "process %d cannot be identified in /proc",
					    process->id.pid);
			else if (!queue->read_address.known)
				explain_missing_addresses(self, snapshot, process->id.pid);
			else
				*ARRAY_PUSH(queues, *count) = (struct watched_queue){
					process->id,
					queue->read_address.value,
					queue->write_address.value,
					queue->ring_base.value,
					queue->ring_bytes.value,
					queue->is_pm4,
				};
		}
	}
	return queues;
}

void service_queues_follow(struct service_queues *self, const struct snapshot *snapshot)
{
	size_t count = 0;

	if (self->root_fd < 0) {
		text_format(self->obstacle, sizeof(self->obstacle), "this is not a live node");
		return;
	}
	self->obstacle[0] = '\0';
	struct watched_queue *queues = list_queues(self, snapshot, &count);

	if (!count) {
		queue_watcher_free(self->watcher);
		self->watcher = NULL;
	} else if (!self->watcher) {
		self->watcher =
			queue_watcher_new(self->loop, self->root_fd, self->changed, self->context);
	}
	if (self->watcher)
		queue_watcher_set_queues(self->watcher, queues, count);
	else if (!self->obstacle[0])
		text_format(self->obstacle, sizeof(self->obstacle), "%s",
			    count ? "no descriptor is left; raise the limit with `ulimit -n`"
				  : "it has no compute queue beside an offline job");
	free(queues);
}

void service_queues_stop(struct service_queues *self)
{
	queue_watcher_free(self->watcher);
	self->watcher = NULL;
	self->obstacle[0] = '\0';
}

static struct queue_watcher_report get_report(const struct service_queues *self)
{
	return self->watcher ? queue_watcher_get_report(self->watcher)
			     : (struct queue_watcher_report){ 0 };
}

enum queues_state service_queues_state(const struct service_queues *self)
{
	struct queue_watcher_report report = get_report(self);

	return report.reading_ns < BLOCKED_NS ? report.findings.state : QUEUES_UNKNOWN;
}

const char *service_queues_explain(const struct service_queues *self, struct arena *arena)
{
	struct queue_watcher_report report = get_report(self);
	int cause = report.findings.unread_errno;

	if (report.reading_ns >= BLOCKED_NS)
		return "a read of its memory has been blocked for over 1 s";
	if (report.findings.unread_pid)
		return arena_format(arena, "cannot read the memory of process %d: %s%s",
				    report.findings.unread_pid, strerror(cause),
				    cause == EACCES || cause == EPERM
					    ? "; that takes CAP_SYS_PTRACE, and "
					      "kernel.yama.ptrace_scope below 3"
					    : "");
	return self->obstacle[0] ? arena_text(arena, self->obstacle) : NULL;
}

pid_t service_queues_stuck_pid(const struct service_queues *self)
{
	return get_report(self).findings.stuck_pid;
}
