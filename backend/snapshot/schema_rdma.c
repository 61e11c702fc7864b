/*
 * The JSON keys and enum words of RDMA ports and queue pairs (qos/rdma.h), as tables that
 * snapshot/schema.h explains. Keys and words are public: scripts and recordings depend on them.
 *
 * snapshot/schema.h declares the tables, and qos/rdma.h declares the lists of words that other
 * files use. json_read.c, json_write.c and schema_copy.c walk the tables, which are constant, so
 * any thread may use them.
 */
#include "qos/rdma.h"
#include "snapshot/schema.h"

static const char *const qp_state_words[] = {
	NULL, "RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR",
};
const struct enum_names qp_state_names = ENUM_NAMES(qp_state_words);

static const char *const kind_words[] = {
	"other", "traffic", "flush", "congestion", "loss",	"timeout",
	"rnr",	 "link",    "error", "fatal",	   "exhausted",
};
const struct enum_names counter_kind_names = ENUM_NAMES(kind_words);

static const char *const severity_words[] = { "none", "info", "warning", "alarm" };
const struct enum_names counter_severity_names = ENUM_NAMES(severity_words);

static const char *const distance_words[] = { NULL, "numa-node", "host-bridge", "switch" };
const struct enum_names gpu_distance_names = ENUM_NAMES(distance_words);

static const struct schema_field counter_fields[] = {
	FIELD(struct rdma_counter, name),
	FIELD_WORD(struct rdma_counter, kind, counter_kind_names),
	FIELD_WORD(struct rdma_counter, severity, counter_severity_names),
	FIELD(struct rdma_counter, value),
	FIELD(struct rdma_counter, per_s),
};
static const struct schema counter_schema = SCHEMA(struct rdma_counter, counter_fields);

static const struct schema_field near_gpu_fields[] = {
	FIELD(struct near_gpu, index),
	FIELD_WORD(struct near_gpu, shares, gpu_distance_names),
};
static const struct schema near_gpu_schema = SCHEMA(struct near_gpu, near_gpu_fields);

static const struct schema_field port_fields[] = {
	FIELD(struct rdma_port, device),
	FIELD(struct rdma_port, port),
	FIELD(struct rdma_port, state),
	FIELD(struct rdma_port, link_layer),
	FIELD(struct rdma_port, rate_gbps),
	FIELD(struct rdma_port, mtu_bytes),
	FIELD(struct rdma_port, netdev),
	FIELD(struct rdma_port, gid),
	FIELD(struct rdma_port, gid_index),
	FIELD(struct rdma_port, tx_bytes_per_s),
	FIELD(struct rdma_port, rx_bytes_per_s),
	FIELD(struct rdma_port, tx_packets_per_s),
	FIELD(struct rdma_port, rx_packets_per_s),
	FIELD_ARRAY(FIELD_LIST, struct rdma_port, counters, counter_count, counter_schema),
	FIELD_ARRAY(FIELD_LIST, struct rdma_port, nearest_gpus, nearest_gpu_count, near_gpu_schema),
};
static const struct schema port_schema = SCHEMA(struct rdma_port, port_fields);

static const struct schema_field qp_fields[] = {
	FIELD(struct qp, device), FIELD(struct qp, port),
	FIELD(struct qp, lqpn),	  FIELD(struct qp, rqpn),
	FIELD(struct qp, type),	  FIELD_WORD(struct qp, state, qp_state_names),
	FIELD(struct qp, pid),	  FIELD(struct qp, kernel_owner),
	FIELD(struct qp, moved),
};
const struct schema qp_schema = SCHEMA(struct qp, qp_fields);

static const struct schema_field owner_fields[] = {
	FIELD(struct qp_owner, pid),
	FIELD(struct qp_owner, name),
};
static const struct schema owner_schema = SCHEMA(struct qp_owner, owner_fields);

static const struct schema_field state_count_fields[] = {
	FIELD_WORD(struct qp_state_count, state, qp_state_names),
	FIELD(struct qp_state_count, count),
	FIELD(struct qp_state_count, peak),
};
static const struct schema state_count_schema = SCHEMA(struct qp_state_count, state_count_fields);

static const struct schema_field rdma_fields[] = {
	FIELD_ARRAY(FIELD_LIST, struct rdma, ports, port_count, port_schema),
	FIELD_ARRAY(FIELD_LIST, struct rdma, qps, qp_count, qp_schema),
	FIELD_ARRAY(FIELD_LIST, struct rdma, owners, owner_count, owner_schema),
	FIELD_ARRAY(FIELD_LIST, struct rdma, tallies, tally_count, state_count_schema),
	FIELD(struct rdma, qps_incomplete),
};
const struct schema rdma_schema = SCHEMA(struct rdma, rdma_fields);
