/*
 * RDMA in a snapshot: the network ports, and the queue pairs (QPs), each of which is one end of an
 * RDMA connection. Words are spelled as the rdma(8) tool spells them.
 */
#ifndef QOS_RDMA_H
#define QOS_RDMA_H

#include <stddef.h>

#include "qos/optional.h"

/* Each value is the kernel's number plus one, so that zero can mean unknown. */
enum qp_state {
	QP_UNKNOWN,
	QP_RESET,
	QP_INIT,
	QP_RTR,
	QP_RTS,
	QP_SQD,
	QP_SQE,
	QP_ERR,
	QP_STATES
};
extern const struct enum_names qp_state_names;

/* The kinds after the first are in order of seriousness. */
enum counter_kind {
	COUNTER_OTHER, /* the name is not one that we know */
	COUNTER_TRAFFIC,
	COUNTER_FLUSH, /* requests were cancelled, as when a QP is closed */
	COUNTER_CONGESTION,
	COUNTER_LOSS,
	COUNTER_TIMEOUT,
	COUNTER_RNR,
	COUNTER_LINK,	  /* the physical link corrupts data or goes down */
	COUNTER_ERROR,	  /* a request failed or was refused */
	COUNTER_FATAL,	  /* an error that is not retried ended a QP */
	COUNTER_EXHAUSTED /* retries ran out, so a QP died */
};
extern const struct enum_names counter_kind_names;

enum counter_severity {
	SEVERITY_NONE,
	SEVERITY_INFO,
	SEVERITY_WARNING,
	SEVERITY_ALARM
};
extern const struct enum_names counter_severity_names;

/* Returns how serious it is when a counter of that kind is rising. */
enum counter_severity rdma_severity_of(enum counter_kind kind);

struct rdma_counter {
	const char *name; /* the driver's */
	enum counter_kind kind;
	enum counter_severity severity; /* none unless it rose in the last 10 s */
	struct opt_int value;
	struct opt_real per_s; /* unknown for a gauge, at first, after a reset, and when full */
};

/* The closest part of the machine that a NIC and a GPU share. A higher value is closer. */
enum gpu_distance {
	DISTANCE_UNKNOWN,
	DISTANCE_NUMA_NODE,
	DISTANCE_HOST_BRIDGE,
	DISTANCE_SWITCH
};
extern const struct enum_names gpu_distance_names;

struct near_gpu {
	int index;
	enum gpu_distance shares;
};

struct rdma_port {
	const char *device;
	int port;
	const char *state;	/* "ACTIVE" */
	const char *link_layer; /* "Ethernet" or "InfiniBand" */
	struct opt_real rate_gbps;
	struct opt_int mtu_bytes;
	const char *netdev;
	const char *gid; /* the best one for RoCE v2: "::ffff:192.0.2.1" */
	struct opt_int gid_index;
	struct opt_real tx_bytes_per_s, rx_bytes_per_s, tx_packets_per_s, rx_packets_per_s;
	struct rdma_counter *counters; /* by name */
	size_t counter_count;
	struct near_gpu *nearest_gpus;
	size_t nearest_gpu_count;
};

struct qp {
	const char *device;
	struct opt_int port;
	int64_t lqpn;
	struct opt_int rqpn;
	const char *type; /* "RC" */
	enum qp_state state;
	struct opt_int pid;	  /* the process, not the thread; unknown for the kernel's */
	const char *kernel_owner; /* "ib_core" */
	struct opt_bool moved;	  /* whether it sent or received between the last two dumps */
};

/* A process that has QPs, whether or not it is on the GPUs. */
struct qp_owner {
	int64_t pid;
	const char *name;
};

/* Counts the QPs that are in one state. */
struct qp_state_count {
	enum qp_state state;
	int64_t count;
	int64_t peak; /* since the program started */
};

struct rdma {
	struct rdma_port *ports;
	size_t port_count;
	struct qp *qps; /* by pid, those without one first */
	size_t qp_count;
	struct qp_owner *owners; /* by pid */
	size_t owner_count;
	struct qp_state_count *tallies; /* one for each state, once QPs have been read */
	size_t tally_count;
	bool qps_incomplete; /* there are devices whose QPs could not be read, or not yet */
};

/* Returns the first of a process's QPs, which are adjacent, or NULL. *@count is their number. */
const struct qp *rdma_qps_of(const struct rdma *rdma, int64_t pid, size_t *count);

#endif
