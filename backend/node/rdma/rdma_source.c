#include "node/rdma/rdma_source.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/async_read.h"
#include "base/files.h"
#include "base/procfs.h"
#include "node/rdma/affinity.h"
#include "node/rdma/captured_qps.h"
#include "node/rdma/qp_dump.h"
#include "node/rdma/rdma_events.h"
#include "qos/text.h"
#include "snapshot/schema.h"

#define PORTS_STATUS "rdma"
#define QPS_STATUS "qps"
/*
 * A dump uses the firmware channel through which jobs connect. So dumps are at least this far
 * apart, and at least DUMP_INTERVAL_FACTOR times as far as the last one took.
 */
#define SHORTEST_DUMP_INTERVAL_NS (2 * NS_PER_S)
#define DUMP_INTERVAL_FACTOR 20

/* The states of the two workers. The sampler touches them only between runs. */
struct ports_work {
	struct port_reader ports;
	int64_t now_ns;
	bool wants_addresses;
	struct ports_result result;
};

struct qps_work {
	struct qp_dump dump;
	struct qp_dump_result result;
};

struct rdma_source {
	struct source source;
	const struct source_context *context;
	struct async_read ports_read, qps_read;
	struct ports_work *ports_work;
	struct qps_work *qps_work;
	/* The sampler's own: the results of the last finished runs. */
	struct ports_result ports;
	struct qp_dump_result qps;
	struct qp_state_count tallies[QP_STATES];
	bool in_host_namespace;
};

static struct rdma_source *self_of(struct source *source)
{
	return CONTAINER_OF(source, struct rdma_source, source);
}

static void read_ports_on_worker(void *state)
{
	struct ports_work *work = state;

	work->result = ports_read(&work->ports, work->now_ns, work->wants_addresses);
}

static void free_ports_work(void *state)
{
	struct ports_work *work = state;

	ports_close(&work->ports);
	arena_clear(&work->result.arena);
	free(work);
}

static void collect_ports(void *owner)
{
	struct rdma_source *self = owner;

	if (self->ports_read.has_result)
		rdma_events_compare_ports(self->context->events, &self->ports,
					  &self->ports_work->result);
	arena_clear(&self->ports.arena);
	self->ports = self->ports_work->result;
	self->ports_work->result = (struct ports_result){ 0 };
}

static void dump_qps_on_worker(void *state)
{
	struct qps_work *work = state;

	work->result = qp_dump_run(&work->dump);
}

static void free_qps_work(void *state)
{
	struct qps_work *work = state;

	qp_dump_close(&work->dump);
	arena_clear(&work->result.arena);
	free(work);
}

static void collect_qps(void *owner)
{
	struct rdma_source *self = owner;

	arena_clear(&self->qps.arena);
	self->qps = self->qps_work->result;
	self->qps_work->result = (struct qp_dump_result){ 0 };
	if (self->qps_read.has_result && !self->context->flags.skips_measurements)
		rdma_events_report_failed_qps(self->context->events, &self->qps.failed);
	for (enum qp_state state = 0; state < QP_STATES; state++)
		self->tallies[state] =
			(struct qp_state_count){ state, 0, self->tallies[state].peak };
	for_each(qp, self->qps.all.qps, self->qps.all.qp_count) {
		struct qp_state_count *tally = &self->tallies[qp->state];

		tally->count++;
		tally->peak = MAX(tally->peak, tally->count);
	}
}

const char *rdma_source_absence_reason(int root_fd, bool is_live, struct arena *arena)
{
	DIR *folder = files_open_folder(root_fd, RDMA_SYSFS);
	struct dirent *entry = NULL;

	if (!folder && errno != ENOENT)
		return arena_format(arena,
				    "cannot list " RDMA_SYSFS ": %s; it must be a folder "
				    "that this user can read",
				    strerror(errno));
	while (folder && (entry = readdir(folder)) && entry->d_name[0] == '.')
		;
	bool has_device = entry != NULL;

	if (folder)
		closedir(folder);
	if (has_device)
		return NULL;
	if (!is_live)
		return "no RDMA device in this tree; copy " RDMA_SYSFS " into it to see the ports";
	return "no RDMA device; if this node has one, load its driver, or leave the container's "
	       "network namespace";
}

/* A folder that is there but cannot be listed may hide devices. */
static bool may_hide_devices(int root_fd)
{
	DIR *folder = files_open_folder(root_fd, RDMA_SYSFS);

	if (!folder)
		return errno != ENOENT;
	closedir(folder);
	return false;
}

static bool is_dump_due(struct rdma_source *self, const struct sample_request *request)
{
	/* The interval depends on the last dump's duration, so that dump is collected first. */
	if (!self->context->is_live || !async_read_collect(&self->qps_read, 0))
		return false;
	return async_read_is_due(
		&self->qps_read, request->now_ns,
		MAX(SHORTEST_DUMP_INTERVAL_NS, DUMP_INTERVAL_FACTOR * self->qps.duration_ns));
}

/* Returns which QPs or owners the kernel hides even from a successful dump, or NULL. */
static const char *visibility_remark(const struct rdma_source *self)
{
	if (self->context->is_live && !self->in_host_namespace)
		return "QPs of processes outside this pid namespace show no owner; run on the host";
	for_each(port, self->ports.ports, self->ports.port_count)
		if (text_after(port->device, "mlx5"))
			return "the kernel does not list QPs made through DEVX, as by UCX, nor "
			       "devices that were moved into another network namespace";
	return NULL;
}

/* Sets the status "qps", and returns whether the list of QPs is complete and current. */
static bool publish_qps_status(const struct rdma_source *self, struct snapshot *draft,
			       const struct sample_request *request)
{
	const char *problem = self->qps.problem;
	enum source_state state = self->qps.all.qp_count ? SOURCE_STALE : SOURCE_UNAVAILABLE;

	if (self->context->is_live &&
	    async_read_is_late(&self->qps_read, request->now_ns, self->qps.duration_ns))
		problem = SOURCE_STILL_READING
			"listing the QPs; if this lasts, look for NIC errors in dmesg";
	draft_set_source(draft, QPS_STATUS, problem ? state : SOURCE_OK,
			 async_read_age_ms(&self->qps_read, request->now_ns),
			 problem ? problem : visibility_remark(self));
	return !problem;
}

static void publish_ports_status(const struct rdma_source *self, struct snapshot *draft,
				 const struct sample_request *request)
{
	const struct async_read *read = &self->ports_read;
	enum source_state state = read->has_result ? SOURCE_STALE : SOURCE_UNAVAILABLE;
	const char *problem = NULL;

	if (async_read_is_late(read, request->now_ns, 0)) {
		problem = SOURCE_STILL_READING
			"reading the RDMA ports; if this lasts, look for NIC errors in dmesg";
	} else if (!self->ports.port_count) {
		state = SOURCE_UNAVAILABLE;
		problem = "no RDMA device has a readable port; check " RDMA_SYSFS "/*/ports";
	}
	draft_set_source(draft, PORTS_STATUS, problem ? state : SOURCE_OK,
			 async_read_age_ms(read, request->now_ns), problem);
}

/* Asking for addresses opens each NIC, so it is done only where they can be seen. */
static bool wants_addresses(const struct source_context *context,
			    const struct sample_request *request)
{
	return request->details & DETAIL_PORTS || !context->is_live || context->settings->json ||
	       context->settings->record;
}

static void refresh_ports(struct rdma_source *self, const struct sample_request *request,
			  bool has_device)
{
	bool wants = wants_addresses(self->context, request);

	if (!async_read_collect(&self->ports_read, 0))
		return;
	/* Addresses that have just come on screen are read at once. */
	int64_t interval_ns =
		wants && !self->ports_work->wants_addresses ? 0 : SOURCE_MIN_INTERVAL_NS;

	/* After the last device has gone, one more run reports that. */
	if (!async_read_is_due(&self->ports_read, request->now_ns, interval_ns) ||
	    (!has_device && !self->ports.port_count) ||
	    !files_ensure_dup(&self->ports_work->ports.root_fd, self->context->root_fd))
		return;
	self->ports_work->now_ns = request->now_ns;
	self->ports_work->wants_addresses = wants;
	async_read_begin(&self->ports_read, request->now_ns, request->timeout_ns);
}

static void fill_snapshot(struct source *source, struct snapshot *draft,
			  const struct sample_request *request)
{
	struct rdma_source *self = self_of(source);
	const char *absence = rdma_source_absence_reason(self->context->root_fd,
							 self->context->is_live, draft->arena);
	bool wants_ports = !self->context->flags.skips_measurements;

	if (wants_ports)
		refresh_ports(self, request, !absence);
	if (absence) {
		draft_set_source(draft, PORTS_STATUS, SOURCE_UNAVAILABLE, (struct opt_int){ 0 },
				 absence);
		draft->rdma.qps_incomplete = may_hide_devices(self->context->root_fd);
		return;
	}
	if (is_dump_due(self, request) &&
	    files_ensure_dup(&self->qps_work->dump.root_fd, self->context->root_fd))
		async_read_begin(&self->qps_read, request->now_ns, request->timeout_ns);
	if (wants_ports)
		publish_ports_status(self, draft, request);

	struct rdma rdma = self->qps.all;

	rdma.ports = self->ports.ports;
	rdma.port_count = self->ports.port_count;
	rdma.qps_incomplete = !publish_qps_status(self, draft, request);
	if (rdma.qp_count || !rdma.qps_incomplete) {
		rdma.tallies = &self->tallies[QP_RESET];
		rdma.tally_count = QP_STATES - QP_RESET;
	}
	schema_copy(&rdma_schema, draft->arena, &draft->rdma, &rdma);
	affinity_add(draft, self->context->root_fd);
}

static void close_source(struct source *source)
{
	struct rdma_source *self = self_of(source);

	async_read_close(&self->ports_read);
	async_read_close(&self->qps_read);
	arena_clear(&self->ports.arena);
	arena_clear(&self->qps.arena);
	free(self);
}

static const struct async_read_ops ports_ops = {
	.thread_name = "rdma-ports",
	.run = read_ports_on_worker,
	.collect = collect_ports,
	.release = free_ports_work,
};

static const struct async_read_ops qps_ops = {
	.thread_name = "rdma-qps",
	.run = dump_qps_on_worker,
	.collect = collect_qps,
	.release = free_qps_work,
};

struct source *rdma_source_open(const struct source_context *context)
{
	struct rdma_source *self = memory_alloc(1, sizeof(*self));

	self->source = (struct source){ .fill = fill_snapshot, .close = close_source };
	self->context = context;
	self->in_host_namespace = procfs_in_host_pid_namespace();
	self->ports_work = memory_alloc(1, sizeof(*self->ports_work));
	self->ports_work->ports.root_fd = -1;
	self->ports_work->ports.is_live = context->is_live;
	async_read_init(&self->ports_read, &ports_ops, self->ports_work, self);
	self->qps_work = memory_alloc(1, sizeof(*self->qps_work));
	self->qps_work->dump.root_fd = -1;
	async_read_init(&self->qps_read, &qps_ops, self->qps_work, self);
	if (!context->is_live) {
		self->qps_work->result = captured_qps_read(context->root_fd);
		collect_qps(self);
	}
	return &self->source;
}
