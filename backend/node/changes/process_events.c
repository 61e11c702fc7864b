#include "node/changes/process_events.h"

#include "node/changes/eviction_cause.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"

static struct queue_set summarize_queues(const struct process *process)
{
	struct queue_set set = { 0 };

	for_each(queue, process->queues, process->queue_count) {
		set.compute += queue->type == QUEUE_COMPUTE;
		set.sdma += queue->type == QUEUE_SDMA;
		set.fingerprint = set.fingerprint * 1000003 +
				  ((uint64_t)queue->gpu_id.value << 16) +
				  ((uint64_t)queue->id.value << 2) + queue->type;
	}
	return set;
}

/* Our own holds raise their own events, and a governor's are too many to report. */
static bool is_held_elsewhere(const struct process *process)
{
	return process->hold && !process->hold->ours &&
	       !text_equal(process->hold->kind, "governor");
}

void process_events_skip_existing(struct reported_state *reported, const struct process *process)
{
	reported->has_started = process->queue_count > 0;
	reported->queues = summarize_queues(process);
	reported->is_held_elsewhere = is_held_elsewhere(process);
	if (process->state == PROCESS_STALLED || process->state == PROCESS_OFF_RUNLIST)
		reported->trouble = process->state;
}

/* Tools that only open the driver come and go all day, so a process starts with its first queue. */
static void report_queues(struct events *events, struct reported_state *reported,
			  const struct process *process, int64_t now_ns)
{
	struct queue_set set = summarize_queues(process);
	pid_t pid = process->id.pid;

	if (set.fingerprint == reported->queues.fingerprint || now_ns < reported->queues_quiet_ns ||
	    (!process->queue_count && process->state == PROCESS_UNKNOWN))
		return;
	if (reported->has_started) {
		events_add(events, EVENT_INFO, EVENT_QUEUES_CHANGED, pid,
			   "%d %s now has %zu compute and %zu SDMA queues (before: %zu and %zu)",
			   pid, reported->name, set.compute, set.sdma, reported->queues.compute,
			   reported->queues.sdma);
		reported->queues_quiet_ns = now_ns + PROCESS_EVENT_QUIET_NS;
	} else {
		events_add(events, EVENT_INFO, "process-started", pid,
			   "%d %s came to the GPUs, with %zu queue%s", pid, reported->name,
			   process->queue_count, text_plural(process->queue_count));
	}
	reported->has_started = true;
	reported->queues = set;
}

static void report_holds(struct events *events, struct reported_state *reported,
			 const struct process *process)
{
	pid_t pid = process->id.pid;

	if (!reported->is_held_elsewhere && is_held_elsewhere(process)) {
		events_add(events, EVENT_INFO, "held-elsewhere", pid, "%d %s is held by %s", pid,
			   reported->name,
			   process->hold->by ? process->hold->by : "another program");
		reported->is_held_elsewhere = true;
	} else if (reported->is_held_elsewhere && !process->hold) {
		events_add(events, EVENT_INFO, "released-elsewhere", pid, "%d %s is no longer held",
			   pid, reported->name);
		reported->is_held_elsewhere = false;
	}
}

/* Names the kernel that has been at the head of a queue for longest, or else returns NULL. */
static const char *find_stalled_kernel(const struct process *process)
{
	const struct queue_head *oldest = NULL;

	for_each(queue, process->queues, process->queue_count)
		if (queue->head && queue->head->kernel &&
		    (!oldest || queue->head->age_ms > oldest->age_ms))
			oldest = queue->head;
	return oldest ? oldest->kernel : NULL;
}

static void report_stall(struct events *events, const struct reported_state *reported,
			 const struct process *process)
{
	const char *kernel = reported->names_kernels ? find_stalled_kernel(process) : NULL;
	pid_t pid = process->id.pid;

	if (kernel)
		events_add(events, EVENT_INFO, "stalled", pid,
			   "%d %s has work but makes no progress, with %s at the head of a queue",
			   pid, reported->name, kernel);
	else
		events_add(events, EVENT_INFO, "stalled", pid,
			   "%d %s has work but makes no progress: a long kernel, a barrier%s", pid,
			   reported->name,
			   process_knows_runlist(process)
				   ? " or a hang"
				   : ", a hang or an eviction; the Queues view may tell");
}

static void report_state(struct events *events, struct reported_state *reported,
			 const struct process *process, int64_t now_ns)
{
	enum process_state state = process->state;
	pid_t pid = process->id.pid;

	/*
	 * Under MES, off-runlist can be detected only while hqds is being read. When that stops the
	 * process looks stalled, which must not be reported as a new state.
	 */
	if (state == PROCESS_STALLED && reported->trouble == PROCESS_OFF_RUNLIST &&
	    !process_knows_runlist(process))
		state = PROCESS_OFF_RUNLIST;
	if (state != reported->seen)
		reported->seen_since_ns = now_ns;
	reported->seen = state;
	if (state == reported->trouble)
		return;
	int64_t lasted_ns = now_ns - reported->seen_since_ns;

	if (state == PROCESS_STALLED && lasted_ns >= PROCESS_EVENT_STALL_NS) {
		report_stall(events, reported, process);
		reported->trouble = state;
	} else if (state == PROCESS_OFF_RUNLIST && lasted_ns >= PROCESS_EVENT_OFF_RUNLIST_NS) {
		events_add(events, EVENT_WARNING, "off-runlist", pid,
			   "%d %s is off the runlist: evicted, or stopped by a debugger", pid,
			   reported->name);
		reported->trouble = state;
	} else if (reported->trouble && (state == PROCESS_BUSY || state == PROCESS_IDLE)) {
		events_add(events, EVENT_INFO, "recovered", pid, "%d %s is no longer %s", pid,
			   reported->name, enum_word(&process_state_names, reported->trouble));
		reported->trouble = PROCESS_UNKNOWN;
	}
}

void process_events_report(struct events *events, struct reported_state *reported,
			   const struct process *process, int64_t now_ns)
{
	if (process->name ? !text_equal(reported->name, process->name) : !reported->name[0])
		text_format(reported->name, sizeof(reported->name), "%s",
			    process->name ? process->name : "?");
	report_queues(events, reported, process, now_ns);
	report_holds(events, reported, process);
	report_state(events, reported, process, now_ns);
}

void process_events_report_evictions(struct events *events, struct reported_state *reported,
				     const struct process *process, const struct snapshot *snapshot,
				     int root_fd, int64_t now_ns)
{
	if (!process->evicted_ms.known || now_ns < reported->evictions_quiet_ns)
		return;
	int64_t lost_ms = process->evicted_ms.value - reported->evicted_ms.value;

	if (reported->evicted_ms.known && lost_ms > 0) {
		events_add(events, EVENT_INFO, EVENT_EVICTED, process->id.pid,
			   "%d %s was evicted for %s, while the driver moved its memory%s",
			   process->id.pid, reported->name,
			   units_duration(MIN(lost_ms, INT64_MAX / NS_PER_MS) * NS_PER_MS).text,
			   eviction_cause(root_fd, snapshot, process).text);
		reported->evictions_quiet_ns = now_ns + PROCESS_EVENT_QUIET_NS;
	}
	reported->evicted_ms = process->evicted_ms;
}

void process_events_report_end(struct events *events, const struct reported_state *reported,
			       pid_t pid)
{
	if (reported->has_started)
		events_add(events, EVENT_INFO, "process-ended", pid, "%d %s left the GPUs", pid,
			   reported->name);
}
