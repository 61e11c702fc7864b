/* Finds the job, samples it for a while, and gathers what was seen: see qos/inspect.h. */
#include "qos/inspect.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>

#include "base/files.h"
#include "base/procfs.h"
#include "qos/monitor.h"
#include "qos/text.h"
#include "snapshot/schema.h"
#include "tools/inspect/situation.h"
#include "tools/inspect/summary.h"
#include "tools/targets/target.h"

#define DEFAULT_WATCH_NS (2 * NS_PER_S)
#define SHORTEST_WATCH_NS (100 * NS_PER_MS)
/* What has not changed for this long, or for half of a short watch, is standing still. */
#define STILL_MS 2000
#define MOST_EVENTS 100

/* The first of these that is not well explains best why a queue could not be read. */
static const char *const needed_sources[] = {
	"kfd", "mqds", "activity", "work", "kernel-names", "rls", "holds", "qps",
};

/* How one process began, and when its queues last moved. */
struct watched_process {
	const struct process *first;
	struct opt_int position; /* the sum of its read indices */
	bool has_moved;
	int64_t moved_ns;
};

struct job_watch {
	struct monitor *monitor;
	const struct snapshot *first;
	struct watched_process *processes;
	pid_t *pids;
	size_t count;
	int64_t began_ns, ended_ns;
	struct inspection *inspection;
};

static bool choose_processes(struct job_watch *watch, const struct target *target,
			     struct error *error)
{
	struct found_jobs jobs = { 0 };

	watch->first = monitor_sample(watch->monitor);
	bool is_found = target_find_jobs(target, watch->first, &jobs, error);

	watch->pids = memory_alloc(watch->first->process_count, sizeof(*watch->pids));
	for_each(process, watch->first->processes, watch->first->process_count)
		if (found_jobs_contain(&jobs, process)) {
			watch->pids[watch->count] = process->id.pid;
			ARRAY_PUSH(watch->processes, watch->count)->first = process;
		}
	free(jobs.items);
	return is_found;
}

static const struct process *find_watched_process(const struct snapshot *snapshot,
						  const struct watched_process *watched)
{
	const struct process *process = snapshot_process(snapshot, watched->first->id.pid);

	return process && process_id_equal(process->id, watched->first->id) ? process : NULL;
}

static void note_progress(struct watched_process *watched, const struct process *process,
			  int64_t now_ns)
{
	struct opt_int position = { 0 };

	for_each(queue, process->queues, process->queue_count)
		if (queue->read_index.known)
			position = known_int(position.value + queue->read_index.value);
	if (position.known && watched->position.known &&
	    position.value != watched->position.value) {
		watched->has_moved = true;
		watched->moved_ns = now_ns;
	}
	if (position.known)
		watched->position = position;
}

static bool concerns_job(const struct job_watch *watch, const struct event *event)
{
	if (!event->pid.known)
		return event->level != EVENT_INFO;
	for_each(pid, watch->pids, watch->count)
		if (*pid == event->pid.value)
			return !text_equal(event->kind, EVENT_QUEUES_CHANGED);
	return false;
}

/* Returns whether any of the processes is still there. */
static bool sample_job(struct job_watch *watch)
{
	struct inspection *inspection = watch->inspection;
	bool has_process = false;

	snapshot_release(inspection->snapshot);
	watch->ended_ns = clock_now_ns(&system_clock);
	const struct snapshot *snapshot = inspection->snapshot = monitor_sample(watch->monitor);

	for_each(watched, watch->processes, watch->count) {
		const struct process *process = find_watched_process(snapshot, watched);

		if (process)
			note_progress(watched, process, watch->ended_ns);
		has_process |= process != NULL;
	}
	for_each(event, snapshot->events, snapshot->event_count)
		if (concerns_job(watch, event) && inspection->event_count < MOST_EVENTS)
			schema_copy(&event_schema, inspection->arena,
				    ARENA_PUSH(inspection->arena, inspection->events,
					       inspection->event_count),
				    event);
	return has_process;
}

static void watch_for(struct job_watch *watch, int64_t duration_ns, int64_t step_ns,
		      const volatile sig_atomic_t *stop)
{
	monitor_watch_kernels(watch->monitor, watch->pids, watch->count);
	bool has_process = sample_job(watch);

	watch->began_ns = watch->ended_ns = clock_now_ns(&system_clock);
	while (has_process && !*stop && watch->ended_ns - watch->began_ns < duration_ns) {
		int64_t left_ns = duration_ns - (watch->ended_ns - watch->began_ns);

		poll(NULL, 0,
		     clock_timeout_ms(&system_clock, watch->ended_ns + MIN(left_ns, step_ns)));
		has_process = sample_job(watch);
	}
}

static bool is_stopped(const struct target *target, struct process_id id)
{
	struct procfs_stat stat;
	int root_fd = target->is_live ? open("/", O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
	bool has_stat = root_fd >= 0 && procfs_read_stat(root_fd, id.pid, &stat);

	files_close(&root_fd);
	return has_stat && (stat.state == 'T' || stat.state == 't');
}

/* Copies the process with only its compute queues. Those of one that has ended are all left out. */
static void copy_process(struct arena *arena, struct inspected_process *inspected,
			 const struct process *from, bool has_ended)
{
	struct process *process = &inspected->process;
	size_t kept = 0;

	schema_copy(&process_schema, arena, process, from);
	for_each(queue, process->queues, has_ended ? 0 : process->queue_count)
		if (queue->type == QUEUE_SDMA)
			inspected->has_waiting_copy |=
				queue->write_index.value > queue->read_index.value;
		else
			process->queues[kept++] = *queue;
	process->queue_count = kept;
}

static void add_process(const struct job_watch *watch, const struct watched_process *watched,
			const struct target *target)
{
	struct inspection *inspection = watch->inspection;
	const struct process *last = find_watched_process(inspection->snapshot, watched);
	struct inspected_process *inspected =
		ARENA_PUSH(inspection->arena, inspection->processes, inspection->process_count);

	copy_process(inspection->arena, inspected, last ?: watched->first, !last);
	if (!last) {
		inspected->situation = SITUATION_ENDED;
		inspected->process.hold = NULL;
		return;
	}
	inspected->has_moved = watched->has_moved;
	inspected->quiet_ms =
		(watch->ended_ns - MAX(watched->moved_ns, watch->began_ns)) / NS_PER_MS;
	if (last->evicted_ms.known && watched->first->evicted_ms.known)
		inspected->newly_evicted_ms =
			known_int(last->evicted_ms.value - watched->first->evicted_ms.value);
	inspected->qps =
		rdma_qps_of(&inspection->snapshot->rdma, last->id.pid, &inspected->qp_count);
	situation_decide(inspected, MIN(inspection->watched_ms / 2, STILL_MS),
			 is_stopped(target, last->id));
}

static int compare_processes(const void *one, const void *other)
{
	const struct process *first = &((const struct inspected_process *)one)->process;
	const struct process *second = &((const struct inspected_process *)other)->process;

	return COMPARE(first->launcher_pid.value, second->launcher_pid.value) ?:
	       COMPARE(first->rank.value, second->rank.value) ?: COMPARE(first->id.pid, second->id.pid);
}

static void fill_inspection(const struct job_watch *watch, const struct target *target)
{
	struct inspection *inspection = watch->inspection;
	const struct snapshot *snapshot = inspection->snapshot;

	inspection->schema = snapshot->schema;
	inspection->time_ms = snapshot->time_ms;
	inspection->host = snapshot->host;
	inspection->simulated = snapshot->simulated;
	inspection->watched_ms = (watch->ended_ns - watch->began_ns) / NS_PER_MS;
	for_each(watched, watch->processes, watch->count)
		add_process(watch, watched, target);
	array_sort(inspection->processes, inspection->process_count, sizeof(*inspection->processes),
		   compare_processes);
	for_each(name, needed_sources, ARRAY_SIZE(needed_sources)) {
		const struct source_status *source = snapshot_source(snapshot, *name);
		/* A node without RDMA lacks nothing. */
		bool is_absent = text_equal(*name, "qps") && !snapshot->rdma.port_count;

		if (source && !is_absent &&
		    (source->state != SOURCE_OK ||
		     (source->reason &&
		      (text_equal(*name, "work") || text_equal(*name, "kernel-names")))))
			*ARENA_PUSH(inspection->arena, inspection->problems,
				    inspection->problem_count) = *source;
	}
	inspection->summary = arena_text(inspection->arena, summary_write(inspection).text);
}

static struct inspection *inspect_target(const struct settings *settings,
					 const struct target *target,
					 const volatile sig_atomic_t *stop, struct error *error)
{
	int64_t duration_ns = MAX(settings->for_ns ?: DEFAULT_WATCH_NS, SHORTEST_WATCH_NS);
	/* The configuration's recording, latency sources and governor are not for this command. */
	const struct settings passive = {
		.demo = settings->demo,
		.refresh_ns = MIN(duration_ns / 4, STILL_MS * NS_PER_MS / 2),
		.window_ns = settings->window_ns,
		.mqds = settings->mqds,
		.readonly = true,
	};
	struct job_watch watch = { .monitor = monitor_open(&passive, MONITOR_REPORT, &system_clock,
							   error) };

	if (!watch.monitor)
		return NULL;
	if (choose_processes(&watch, target, error)) {
		watch.inspection = memory_alloc(1, sizeof(*watch.inspection));
		watch.inspection->arena = memory_alloc(1, sizeof(struct arena));
		watch_for(&watch, duration_ns, passive.refresh_ns, stop);
		fill_inspection(&watch, target);
	}
	monitor_close(watch.monitor);
	snapshot_release(watch.first);
	free(watch.processes);
	free(watch.pids);
	return watch.inspection;
}

struct inspection *inspect_run(const struct settings *settings, const char *target_text,
			       const volatile sig_atomic_t *stop, struct error *error)
{
	struct target target;

	if (settings->root) {
		error_set(error, STATUS_USAGE,
			  "inspect reads a running job's memory, which a capture does not have; "
			  "leave out --root");
		return NULL;
	}
	if (!target_parse(&target, target_text, settings, error))
		return NULL;
	struct inspection *inspection = inspect_target(settings, &target, stop, error);

	target_release(&target);
	return inspection;
}

void inspection_free(struct inspection *inspection)
{
	snapshot_release(inspection->snapshot);
	arena_clear(inspection->arena);
	free(inspection->arena);
	free(inspection);
}
