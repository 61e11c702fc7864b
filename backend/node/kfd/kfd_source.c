#include "node/kfd/kfd_source.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/procfs.h"
#include "node/kfd/debugfs.h"
#include "node/kfd/join.h"
#include "node/kfd/kfd_publish.h"
#include "node/kfd/vram.h"
#include "qos/memory.h"

/* Shares of the wall time. Reading mqds takes each job's KFD lock. */
#define BACKGROUND_PERCENT 1
#define WANTED_PERCENT 10
/* Addresses never change, and each read can race with the guard, so it is repeated seldom. */
#define MQDS_INTERVAL_NS (30 * NS_PER_S)
#define MQDS_RETRY_NS (3 * NS_PER_S)
#define SETTLED_NS (200 * NS_PER_MS)
/* A report's first snapshot takes two rounds, and must be whole at any cost. */
#define WHOLE_ROUNDS 2

#define OTHER_NAMESPACE                                                                            \
	"KFD lists the host's pids, and we are in another pid namespace; "                         \
	"start the container with --pid=host"

struct kfd_source {
	struct source source;
	struct kfd_state kfd;
	struct kfd_reader runlists, slots, descriptors, activity;
	uint64_t rounds, seen_version;
	int64_t changed_ns;
};

static void read_sysfs(struct kfd_source *self, struct snapshot *draft)
{
	struct kfd_state *kfd = &self->kfd;
	struct topology *topology = &kfd->topology;
	struct process_table *table = &kfd->table;

	topology_update(topology, table->root_fd);
	process_table_update(table);
	vram_update(table, kfd->round.now_ns);
	if (table->version != self->seen_version)
		self->changed_ns = kfd->round.now_ns;
	self->seen_version = table->version;

	const char *remark = table->knows_pids ? NULL : OTHER_NAMESPACE;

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
	const struct kfd_reader *reader = &self->descriptors;
	int64_t now_ns = kfd->round.now_ns;
	bool has_changed = kfd->table.version != kfd->mqds_version;

	if (has_changed && kfd->context->mode == MONITOR_REPORT)
		return self->rounds <= WHOLE_ROUNDS ||
		       kfd_reader_is_due(reader, now_ns, WANTED_PERCENT, 0);
	if (kfd->round.details & DETAIL_MQDS ||
	    (has_changed && now_ns - self->changed_ns >= SETTLED_NS))
		return kfd_reader_is_due(reader, now_ns, WANTED_PERCENT, SETTLED_NS);
	/* Without sysfs, nothing else would tell of a change. */
	bool is_wanted = has_changed || !reader->outcome.is_read || !kfd->table.is_listed;

	return kfd_reader_is_due(reader, now_ns, BACKGROUND_PERCENT,
				 is_wanted ? MQDS_RETRY_NS : MQDS_INTERVAL_NS);
}

static void read_descriptors(struct kfd_source *self, struct snapshot *draft)
{
	struct kfd_state *kfd = &self->kfd;

	if (kfd->context->settings->mqds == MQDS_NEVER) {
		draft_set_source(draft, "mqds", SOURCE_UNAVAILABLE, (struct opt_int){ 0 },
				 "not read, because of --mqds never");
		return;
	}
	kfd_reader_collect(&self->descriptors, kfd);
	if (mqds_is_due(self))
		kfd_reader_run(&self->descriptors, kfd);
	kfd_reader_report(&self->descriptors, draft, kfd->round.now_ns, true);
}

static void read_runlists(struct kfd_source *self, struct snapshot *draft)
{
	self->kfd.rls_is_new = false;
	kfd_reader_collect(&self->runlists, &self->kfd);
	kfd_reader_run(&self->runlists, &self->kfd);
	kfd_reader_report(&self->runlists, draft, self->kfd.round.now_ns, false);
}

/* A capture's is read once in any case, for the GPUs that it names. */
static void read_slots(struct kfd_source *self, struct snapshot *draft)
{
	struct kfd_state *kfd = &self->kfd;
	bool is_live = kfd->context->is_live;
	bool is_shown = kfd->round.details & DETAIL_HQDS ||
			(kfd->round.details & DETAIL_MQDS && join_needs_slots(kfd));

	kfd_reader_collect(&self->slots, kfd);
	if (is_shown
		    ? kfd_reader_is_due(&self->slots, kfd->round.now_ns, WANTED_PERCENT, SETTLED_NS)
		    : !is_live && !self->slots.began_ns.known)
		kfd_reader_run(&self->slots, kfd);
	if (is_shown || !is_live)
		kfd_reader_report(&self->slots, draft, kfd->round.now_ns, false);
	else
		hqds_free(&kfd->hqds);
}

static bool locates_nothing(const struct process_table *table)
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

/* Why there is no activity to read; NULL if there is. */
static const char *find_obstacle(const struct kfd_source *self, struct snapshot *draft)
{
	const struct process_table *table = &self->kfd.table;
	const struct source_status *mqds = snapshot_source(draft, "mqds");

	if (!table->is_live)
		return "a captured tree has no process memory; rates need a live node";
	if (!table->knows_pids)
		return OTHER_NAMESPACE;
	if (mqds->state == SOURCE_OK || !locates_nothing(table))
		return NULL;
	return arena_format(draft->arena,
			    "no runlist shows where the queues' indices are, nor mqds: %s",
			    mqds->reason);
}

static void read_activity(struct kfd_source *self, struct snapshot *draft)
{
	const char *obstacle = find_obstacle(self, draft);

	kfd_reader_collect(&self->activity, &self->kfd);
	if (obstacle) {
		draft_set_source(draft, "activity", SOURCE_UNAVAILABLE, (struct opt_int){ 0 },
				 obstacle);
		return;
	}
	kfd_reader_run(&self->activity, &self->kfd);
	kfd_reader_report(&self->activity, draft, self->kfd.round.now_ns, false);
}

static void fill(struct source *source, struct snapshot *draft, const struct sample_request *round)
{
	struct kfd_source *self = CONTAINER_OF(source, struct kfd_source, source);
	struct kfd_state *kfd = &self->kfd;

	kfd->round = *round;
	self->rounds++;
	read_sysfs(self, draft);
	if (kfd->context->mode != MONITOR_ACT) {
		read_runlists(self, draft);
		read_slots(self, draft);
		/* Before the descriptors too, whose layout follows from their GPU. */
		join_gpus(kfd);
		read_descriptors(self, draft);
		join_gpus(kfd);
		if (kfd->rls_is_new)
			join_runlists(kfd);
		join_slots(kfd);
		read_activity(self, draft);
	}
	kfd_publish(draft, kfd);
}

static void close_source(struct source *source)
{
	struct kfd_source *self = CONTAINER_OF(source, struct kfd_source, source);

	kfd_reader_close(&self->runlists);
	kfd_reader_close(&self->slots);
	kfd_reader_close(&self->descriptors);
	kfd_reader_close(&self->activity);
	rls_free(&self->kfd.rls);
	hqds_free(&self->kfd.hqds);
	process_table_free(&self->kfd.table);
	topology_free(&self->kfd.topology);
	free(self);
}

static bool has_any(int root_fd, const char *const *paths)
{
	for (; *paths; paths++)
		if (faccessat(root_fd, *paths, F_OK, 0) == 0)
			return true;
	return false;
}

static bool check_root(const struct source_context *context, struct error *error)
{
	static const char *const self[] = { "sys/class/kfd", KFD_DEBUGFS, NULL };
	static const char *const others[] = {
		"mqds", "rls", "hqds", "sys/class/drm", "sys/class/infiniband", NULL
	};

	if (has_any(context->root_fd, self))
		return true;
	if (context->is_live)
		return error_set(error, STATUS_FAILED,
				 "no AMD GPU compute driver here (/sys/class/kfd is missing); "
				 "load amdgpu, or try --demo for a simulated node");
	return has_any(context->root_fd, others) ||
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

	self->source = (struct source){ .fill = fill, .close = close_source };
	self->runlists.ops = &rls_reader_ops;
	self->slots.ops = &hqds_reader_ops;
	self->descriptors.ops = &mqds_reader_ops;
	self->activity.ops = &activity_reader_ops;
	self->kfd.context = context;
	self->kfd.table = (struct process_table){
		.root_fd = context->root_fd,
		.is_live = context->is_live,
		.knows_pids = !context->is_live || procfs_in_host_pid_namespace(),
	};
	return &self->source;
}
