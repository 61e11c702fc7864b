#include "monitor/demo/rdma.h"

#include <math.h>

#include "qos/memory.h"

#define DEVICES 2
#define GPUS_PER_DEVICE (DEMO_GPUS / DEVICES)
#define FIRST_QPN 2049
#define MTU_BYTES 4096
/* A rank sends, and receives, this many network packets for each packet that its GPU completes. */
#define WIRE_PACKETS_PER_GPU_PACKET 600

/* The counters have the bnxt_re driver's names, and are sorted by name. */
static const struct demo_counter {
	const char *name;
	enum counter_kind kind;
	double per_packet;  /* its rise for each network packet */
	double per_failure; /* its rise for each failed QP */
} modelled_counters[] = {
	{ "max_retry_exceeded", COUNTER_EXHAUSTED, 0, 1 },
	{ "oos_drop_count", COUNTER_LOSS, 0, 0 },
	{ "rnr_naks_rcvd", COUNTER_RNR, 0, 0 },
	{ "rx_bytes", COUNTER_TRAFFIC, MTU_BYTES, 0 },
	{ "rx_cnp_pkts", COUNTER_CONGESTION, 4e-5, 0 },
	{ "rx_ecn_marked_pkts", COUNTER_CONGESTION, 9e-5, 0 },
	{ "rx_out_of_buffer", COUNTER_RNR, 0, 0 },
	{ "rx_pkts", COUNTER_TRAFFIC, 1, 0 },
	{ "rx_write_requests", COUNTER_TRAFFIC, 1.0 / 128, 0 },
	{ "seq_err_naks_rcvd", COUNTER_LOSS, 0, 0 },
	{ "to_retransmits", COUNTER_TIMEOUT, 0, 7 },
	{ "tx_bytes", COUNTER_TRAFFIC, MTU_BYTES, 0 },
	{ "tx_cnp_pkts", COUNTER_CONGESTION, 3e-5, 0 },
	{ "tx_pkts", COUNTER_TRAFFIC, 1, 0 },
};

struct demo_port_traffic {
	double packets, packets_per_s;
	int failures;
};

static int device_of(const struct demo_process *process)
{
	return process->first_gpu / GPUS_PER_DEVICE;
}

/* The stalled job has a QP in error, which is the reason that a user can find for its stall. */
static bool has_failed_qp(const struct demo_process *process)
{
	return process->job->qps && process->job->state == PROCESS_STALLED;
}

static struct demo_port_traffic sum_traffic(const struct demo *demo, int device, int64_t now_ns)
{
	struct demo_port_traffic traffic = { 0 };

	for_each(process, demo->processes, demo->process_count) {
		if (!process->job->qps || device_of(process) != device)
			continue;
		traffic.failures += has_failed_qp(process);
		traffic.packets +=
			demo_node_packets_done(process, now_ns) * WIRE_PACKETS_PER_GPU_PACKET;
		if (demo_node_is_working(process))
			traffic.packets_per_s +=
				process->job->packets_per_s * WIRE_PACKETS_PER_GPU_PACKET;
	}
	return traffic;
}

/* An error counter keeps its severity for good, so that the demo always shows an alarm. */
static struct rdma_counter simulate_counter(const struct demo_counter *model,
					    const struct demo_port_traffic *traffic)
{
	double errors = model->per_failure * traffic->failures;
	double per_s = round(model->per_packet * traffic->packets_per_s);

	return (struct rdma_counter){
		.name = model->name,
		.kind = model->kind,
		.severity = per_s + errors > 0 ? rdma_severity_of(model->kind) : SEVERITY_NONE,
		.value = known_int((int64_t)(model->per_packet * traffic->packets + errors)),
		.per_s = known_real(per_s),
	};
}

static void add_port(struct snapshot *draft, int device, struct demo_port_traffic traffic)
{
	struct arena *arena = draft->arena;
	struct rdma_port *port = ARENA_PUSH(arena, draft->rdma.ports, draft->rdma.port_count);

	*port = (struct rdma_port){
		.device = arena_format(arena, "bnxt_re%d", device),
		.port = 1,
		.state = "ACTIVE",
		.link_layer = "Ethernet",
		.rate_gbps = known_real(400),
		.mtu_bytes = known_int(MTU_BYTES),
		.netdev = arena_format(arena, "ens%dnp0", device + 1),
		.gid = arena_format(arena, "::ffff:192.0.2.%d", 10 + device),
		.gid_index = known_int(3),
	};
	port->tx_packets_per_s = port->rx_packets_per_s = known_real(traffic.packets_per_s);
	port->tx_bytes_per_s = port->rx_bytes_per_s = known_real(traffic.packets_per_s * MTU_BYTES);
	for_each(model, modelled_counters, ARRAY_SIZE(modelled_counters))
		*ARENA_PUSH(arena, port->counters, port->counter_count) =
			simulate_counter(model, &traffic);
	for (int i = 0; i < GPUS_PER_DEVICE; i++)
		*ARENA_PUSH(arena, port->nearest_gpus, port->nearest_gpu_count) =
			(struct near_gpu){ device * GPUS_PER_DEVICE + i, DISTANCE_SWITCH };
}

static void add_management_qp(struct snapshot *draft, int device)
{
	*ARENA_PUSH(draft->arena, draft->rdma.qps, draft->rdma.qp_count) = (struct qp){
		.device = draft->rdma.ports[device].device,
		.port = known_int(1),
		.lqpn = 1,
		.type = "GSI",
		.state = QP_RTS,
		.kernel_owner = "ib_core",
		.moved = known_bool(false),
	};
}

static void add_qps(struct snapshot *draft, const struct demo_process *process)
{
	struct rdma *rdma = &draft->rdma;

	if (process->job->qps)
		*ARENA_PUSH(draft->arena, rdma->owners, rdma->owner_count) =
			(struct qp_owner){ process->id.pid, process->job->name };
	for (int i = 0; i < process->job->qps; i++) {
		int64_t lqpn = FIRST_QPN + (int64_t)rdma->qp_count - DEVICES;

		*ARENA_PUSH(draft->arena, rdma->qps, rdma->qp_count) = (struct qp){
			.device = rdma->ports[device_of(process)].device,
			.port = known_int(1),
			.lqpn = lqpn,
			.rqpn = known_int(lqpn + 512),
			.type = "RC",
			.state = has_failed_qp(process) && i == 0 ? QP_ERR : QP_RTS,
			.pid = known_int(process->id.pid),
			.moved = known_bool(demo_node_is_working(process)),
		};
	}
}

static void count_qps_by_state(struct snapshot *draft)
{
	struct rdma *rdma = &draft->rdma;

	for (enum qp_state state = QP_RESET; state < QP_STATES; state++) {
		int64_t count = 0;

		for_each(qp, rdma->qps, rdma->qp_count)
			count += qp->state == state;
		*ARENA_PUSH(draft->arena, rdma->tallies, rdma->tally_count) =
			(struct qp_state_count){ state, count, count };
	}
}

void demo_rdma_fill(const struct demo *demo, struct snapshot *draft, int64_t now_ns)
{
	for (int device = 0; device < DEVICES; device++) {
		add_port(draft, device, sum_traffic(demo, device, now_ns));
		add_management_qp(draft, device);
	}
	for_each(process, demo->processes, demo->process_count)
		add_qps(draft, process);
	count_qps_by_state(draft);
	draft_set_source(draft, "rdma", SOURCE_OK, known_int(0), NULL);
	draft_set_source(draft, "qps", SOURCE_OK, known_int(0), NULL);
}
