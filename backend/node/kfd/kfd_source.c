/*
 * Runs one sampling pass of the KFD source, on the sampler thread: reads sysfs, decides which of
 * the four blocking reads (rls, hqds, mqds, activity) are due, joins their results, and writes them
 * into the snapshot.
 */
#include "node/kfd/kfd_source.h"

#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/procfs.h"
#include "node/kfd/debugfs.h"
#include "node/kfd/join.h"
#include "node/kfd/kfd_publish.h"
#include "node/kfd/vram.h"
#include "qos/memory.h"

/*
 * These limit the share of wall time that goes into reading mqds or hqds: while nothing needs the
 * file, and while something does. Reading mqds takes each job's KFD lock.
 */
#define BACKGROUND_PERCENT 1
#define WANTED_PERCENT 10
/*
 * A queue's addresses never change, and a job can create a dangerous queue between the safety check
 * and any read of mqds (see mqds_safety.h). So the read is seldom repeated.
 */
#define MQDS_INTERVAL_NS (30 * NS_PER_S)
#define MQDS_RETRY_NS (3 * NS_PER_S)
/*
 * Queues are created in bursts, so mqds is read once they have stopped changing for this long. It
 * is also the shortest interval between two reads of a file that is on screen.
 */
#define SETTLED_NS (200 * NS_PER_MS)
/*
 * A one-shot report samples twice to get rates. Its first snapshot must be complete, so in those
 * passes mqds is read after every change, whatever that costs.
 */
#define FIRST_REPORT_PASSES 2

#define OTHER_NAMESPACE_REASON                                                                     \
	"KFD lists the host's pids, and we are in another pid namespace; "                         \
	"start the container with --pid=host"

struct kfd_source {
	struct source source;
	struct kfd_state kfd;
	struct kfd_reader rls_reader, hqds_reader, mqds_reader, activity_reader;
	uint64_t pass_count;
	/* The version of the process table in the last pass, and when it last changed. */
	uint64_t seen_version;
	int64_t changed_ns;
};

static void read_sysfs(struct kfd_source *self, struct snapshot *draft)
{
	struct kfd_state *kfd = &self->kfd;
	struct topology *topology = &kfd->topology;
	struct process_table *table = &kfd->table;

	topology_update(topology, table->root_fd);
	process_table_update(table);
	vram_update(table, kfd->request.now_ns);
	if (table->version != self->seen_version)
		self->changed_ns = kfd->request.now_ns;
	self->seen_version = table->version;

	const char *remark = table->knows_pids ? NULL : OTHER_NAMESPACE_REASON;

	draft_set_source(draft, "topology", topology->is_listed ? SOURCE_OK : SOURCE_UNAVAILABLE,
			 (struct opt_int){ .known = topology->is_listed },
			 topology->problem[0] ? topology->problem : NULL);
	draft_set_source(draft, "kfd", table->is_listed ? SOURCE_OK : SOURCE_UNAVAILABLE,
			 (struct opt_int){ .known = table->is_listed },
			 table->problem[0] ? table->problem : remark);
}

static bool mqds_is_due(const struct kfd_source *self)
{
	const struct kfd_state *kfd = &self->kfd;
	const struct kfd_reader *reader = &self->mqds_reader;
	int64_t now_ns = kfd->request.now_ns;
	bool has_changed = kfd->table.version != kfd->mqds_version;

	if (has_changed && kfd->context->flags.is_report)
		return self->pass_count <= FIRST_REPORT_PASSES ||
		       kfd_reader_is_due(reader, WANTED_PERCENT, 0);
	if (kfd->request.details & DETAIL_MQDS ||
	    (has_changed && now_ns - self->changed_ns >= SETTLED_NS))
		return kfd_reader_is_due(reader, WANTED_PERCENT, SETTLED_NS);
	/* Without sysfs, only mqds can show that the queues have changed. */
	bool is_wanted = has_changed || !reader->status.is_read || !kfd->table.is_listed;

	return kfd_reader_is_due(reader, BACKGROUND_PERCENT,
				 is_wanted ? MQDS_RETRY_NS : MQDS_INTERVAL_NS);
}

static void refresh_mqds(struct kfd_source *self, struct snapshot *draft)
{
	struct kfd_state *kfd = &self->kfd;

	if (kfd->context->settings->mqds == MQDS_NEVER) {
		draft_set_source(draft, "mqds", SOURCE_UNAVAILABLE, (struct opt_int){ 0 },
				 "not read, because of --mqds never");
		return;
	}
	kfd_reader_collect(&self->mqds_reader);
	if (mqds_is_due(self))
		kfd_reader_run(&self->mqds_reader);
	kfd_reader_report(&self->mqds_reader, draft, true);
}

static void refresh_rls(struct kfd_source *self, struct snapshot *draft)
{
	self->kfd.rls_is_new = false;
	kfd_reader_collect(&self->rls_reader);
	kfd_reader_run(&self->rls_reader);
	kfd_reader_report(&self->rls_reader, draft, false);
}

/*
 * Reads hqds only while something on screen needs it. In a captured tree it is read once in any
 * case, because it may name GPUs that no other file does.
 */
static void refresh_hqds(struct kfd_source *self, struct snapshot *draft)
{
	struct kfd_state *kfd = &self->kfd;
	bool is_live = kfd->context->is_live;
	bool is_shown = kfd->request.details & DETAIL_HQDS ||
			(kfd->request.details & DETAIL_MQDS && join_needs_slots(kfd));

	kfd_reader_collect(&self->hqds_reader);
	if (is_shown ? kfd_reader_is_due(&self->hqds_reader, WANTED_PERCENT, SETTLED_NS)
		     : !is_live && !self->hqds_reader.read.has_begun)
		kfd_reader_run(&self->hqds_reader);
	if (is_shown || !is_live) {
		kfd_reader_report(&self->hqds_reader, draft, false);
	} else if (kfd->hqds.count) {
		hqds_free(&kfd->hqds);
		/* The dump is large, and may never be wanted again. */
		malloc_trim(0);
	}
}

static bool lacks_all_index_addresses(const struct process_table *table)
{
	bool has_queues = false;

	for_each(process, table->processes, table->count) {
		for_each(queue, process->queues, process->queue_count) {
			if (kfd_queue_has_index_addresses(queue))
				return false;
			has_queues = true;
		}
	}
	return has_queues;
}

/* Returns why no queue's indices can be read, or NULL if some can. */
static const char *find_activity_obstacle(const struct kfd_source *self, struct snapshot *draft)
{
	const struct process_table *table = &self->kfd.table;
	const struct source_status *mqds = snapshot_source(draft, "mqds");

	if (!table->is_live)
		return "a captured tree has no process memory; rates need a live node";
	if (!table->knows_pids)
		return OTHER_NAMESPACE_REASON;
	if (mqds->state == SOURCE_OK || !lacks_all_index_addresses(table))
		return NULL;
	return arena_format(draft->arena,
			    "no runlist shows where the queues' indices are, nor mqds: %s",
			    mqds->reason);
}

static void refresh_activity(struct kfd_source *self, struct snapshot *draft)
{
	const char *obstacle = find_activity_obstacle(self, draft);

	kfd_reader_collect(&self->activity_reader);
	if (obstacle) {
		draft_set_source(draft, "activity", SOURCE_UNAVAILABLE, (struct opt_int){ 0 },
				 obstacle);
		return;
	}
	kfd_reader_run(&self->activity_reader);
	kfd_reader_report(&self->activity_reader, draft, false);
}

static void fill_snapshot(struct source *source, struct snapshot *draft,
			  const struct sample_request *request)
{
	struct kfd_source *self = CONTAINER_OF(source, struct kfd_source, source);
	struct kfd_state *kfd = &self->kfd;

	kfd->request = *request;
	self->pass_count++;
	read_sysfs(self, draft);
	if (!kfd->context->flags.skips_measurements) {
		refresh_rls(self, draft);
		refresh_hqds(self, draft);
		/* The GPUs are needed before mqds too, since an MQD's layout depends on its GPU. */
		join_gpus(kfd);
		refresh_mqds(self, draft);
		join_gpus(kfd);
		if (kfd->rls_is_new)
			join_runlists(kfd);
		join_slots(kfd);
		refresh_activity(self, draft);
	}
	kfd_publish(draft, kfd);
}

static void close_source(struct source *source)
{
	struct kfd_source *self = CONTAINER_OF(source, struct kfd_source, source);

	kfd_reader_close(&self->rls_reader);
	kfd_reader_close(&self->hqds_reader);
	kfd_reader_close(&self->mqds_reader);
	kfd_reader_close(&self->activity_reader);
	rls_free(&self->kfd.rls);
	hqds_free(&self->kfd.hqds);
	process_table_free(&self->kfd.table);
	topology_free(&self->kfd.topology);
	free(self);
}

static bool has_any_path(int root_fd, const char *const *paths)
{
	for (; *paths; paths++)
		if (faccessat(root_fd, *paths, F_OK, 0) == 0)
			return true;
	return false;
}

static bool check_root(const struct source_context *context, struct error *error)
{
	static const char *const kfd_paths[] = { "sys/class/kfd", KFD_DEBUGFS, NULL };
	static const char *const others[] = {
		"mqds", "rls", "hqds", "sys/class/drm", "sys/class/infiniband", NULL
	};

	if (has_any_path(context->root_fd, kfd_paths))
		return true;
	if (context->is_live)
		return error_set(error, STATUS_FAILED,
				 "no AMD GPU compute driver here (/sys/class/kfd is missing); "
				 "load amdgpu, or try --demo for a simulated node");
	return has_any_path(context->root_fd, others) ||
	       error_set(error, STATUS_FAILED,
			 "%s holds neither sys/class/kfd nor sys/kernel/debug/kfd; give --root the "
			 "folder that stands for /, or try --demo for a simulated node",
			 context->settings->root);
}

struct source *kfd_source_open(const struct source_context *context, struct error *error)
{
	if (!check_root(context, error))
		return NULL;
	struct kfd_source *self = memory_alloc(1, sizeof(*self));

	self->source = (struct source){ .fill = fill_snapshot, .close = close_source };
	kfd_reader_init(&self->rls_reader, &rls_reader_ops, &self->kfd);
	kfd_reader_init(&self->hqds_reader, &hqds_reader_ops, &self->kfd);
	kfd_reader_init(&self->mqds_reader, &mqds_reader_ops, &self->kfd);
	kfd_reader_init(&self->activity_reader, &activity_reader_ops, &self->kfd);
	self->kfd.context = context;
	self->kfd.table = (struct process_table){
		.root_fd = context->root_fd,
		.is_live = context->is_live,
		.knows_pids = !context->is_live || procfs_in_host_pid_namespace(),
	};
	return &self->source;
}
