#include "node/rdma/rdma_source.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/procfs.h"
#include "node/rdma/affinity.h"
#include "node/rdma/captured_qps.h"
#include "node/rdma/qp_dump.h"
#include "node/rdma/rdma_events.h"
#include "qos/text.h"
#include "snapshot/reading.h"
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
	struct reading ports_reading, qps_reading;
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

static void adopt_ports(struct source *source)
{
	struct rdma_source *self = self_of(source);

	if (self->ports_reading.has_result)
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

static void adopt_qps(struct source *source)
{
	struct rdma_source *self = self_of(source);

	arena_clear(&self->qps.arena);
	self->qps = self->qps_work->result;
	self->qps_work->result = (struct qp_dump_result){ 0 };
	if (self->qps_reading.has_result && self->context->mode != MONITOR_ACT)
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
	/* The first call takes in a dump that has just ended, and with it its duration. */
	return self->context->is_live &&
	       reading_is_due(&self->qps_reading, request, SHORTEST_DUMP_INTERVAL_NS) &&
	       reading_is_due(&self->qps_reading, request,
			      DUMP_INTERVAL_FACTOR * self->qps.duration_ns);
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
	    reading_is_late(&self->qps_reading, request, self->qps.duration_ns))
		problem = "still listing the QPs; if this lasts, look for NIC errors in dmesg";
	draft_set_source(draft, QPS_STATUS, problem ? state : SOURCE_OK,
			 reading_age_ms(&self->qps_reading, request),
			 problem ? problem : visibility_remark(self));
	return !problem;
}

static void publish_ports_status(const struct rdma_source *self, struct snapshot *draft,
				 const struct sample_request *request)
{
	const struct reading *reading = &self->ports_reading;
	enum source_state state = reading->has_result ? SOURCE_STALE : SOURCE_UNAVAILABLE;
	const char *problem = NULL;

	if (reading_is_late(reading, request, 0)) {
		problem =
			"still reading the RDMA ports; if this lasts, look for NIC errors in dmesg";
	} else if (!self->ports.port_count) {
		state = SOURCE_UNAVAILABLE;
		problem = "no RDMA device has a readable port; check " RDMA_SYSFS "/*/ports";
	}
	draft_set_source(draft, PORTS_STATUS, problem ? state : SOURCE_OK,
			 reading_age_ms(reading, request), problem);
}

/* Asking for them opens each NIC, so it is done only where they can be seen. */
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

	/* After the last device has gone, one more run reports that. */
	if (!reading_is_due(&self->ports_reading, request,
			    wants && !self->ports_work->wants_addresses ? 0
									: READING_SHORTEST_NS) ||
	    (!has_device && !self->ports.port_count))
		return;
	self->ports_work->now_ns = request->now_ns;
	self->ports_work->wants_addresses = wants;
	reading_begin(&self->ports_reading, request);
}

static void fill_snapshot(struct source *source, struct snapshot *draft,
			  const struct sample_request *request)
{
	struct rdma_source *self = self_of(source);
	const char *absence = rdma_source_absence_reason(self->context->root_fd,
							 self->context->is_live, draft->arena);
	bool wants_ports = self->context->mode != MONITOR_ACT;

	if (wants_ports)
		refresh_ports(self, request, !absence);
	if (absence) {
		draft_set_source(draft, PORTS_STATUS, SOURCE_UNAVAILABLE, (struct opt_int){ 0 },
				 absence);
		draft->rdma.qps_incomplete = may_hide_devices(self->context->root_fd);
		return;
	}
	if (is_dump_due(self, request))
		reading_begin(&self->qps_reading, request);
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

	worker_abandon(self->ports_reading.worker);
	worker_abandon(self->qps_reading.worker);
	arena_clear(&self->ports.arena);
	arena_clear(&self->qps.arena);
	free(self);
}

struct source *rdma_source_open(const struct source_context *context)
{
	struct rdma_source *self = memory_alloc(1, sizeof(*self));

	self->source = (struct source){ .fill = fill_snapshot, .close = close_source };
	self->context = context;
	self->in_host_namespace = procfs_in_host_pid_namespace();
	self->ports_work = memory_alloc(1, sizeof(*self->ports_work));
	self->ports_work->ports.root_fd = files_open(context->root_fd, ".");
	self->ports_work->ports.is_live = context->is_live;
	self->ports_reading = (struct reading){
		.worker = worker_new("rdma-ports", read_ports_on_worker, free_ports_work,
				     self->ports_work),
		.adopt = adopt_ports,
		.source = &self->source,
	};
	self->qps_work = memory_alloc(1, sizeof(*self->qps_work));
	self->qps_work->dump.root_fd = files_open(context->root_fd, ".");
	self->qps_reading = (struct reading){
		.worker = worker_new("rdma-qps", dump_qps_on_worker, free_qps_work, self->qps_work),
		.adopt = adopt_qps,
		.source = &self->source,
	};
	if (!context->is_live) {
		self->qps_work->result = captured_qps_read(context->root_fd);
		adopt_qps(&self->source);
	}
	return &self->source;
}
