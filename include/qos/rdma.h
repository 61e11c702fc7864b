/* RDMA ports and queue pairs. Words are spelled as the rdma(8) tool spells them. */
#ifndef QOS_RDMA_H
#define QOS_RDMA_H

#include <stddef.h>

#include "qos/optional.h"

/* Each is the kernel's number plus one. */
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

struct rdma_port {
	const char *device;
	int port;
	const char *state;	/* "ACTIVE" */
	const char *link_layer; /* "Ethernet" or "InfiniBand" */
	struct opt_real rate_gbps;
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
};

struct rdma {
	struct rdma_port *ports;
	size_t port_count;
	struct qp *qps; /* by pid, those without one first */
	size_t qp_count;
};

/* The QPs of one process, which are side by side. */
const struct qp *rdma_qps_of(const struct rdma *rdma, int64_t pid, size_t *count);

#endif
