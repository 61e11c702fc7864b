/*
 * Parses the replies of the kernel's RDMA netlink interface, "nldev", into structs: devices, QPs
 * (queue pairs), protection domains, contexts and counters. It does no I/O; netlink.h does.
 */
#ifndef NODE_RDMA_NLDEV_H
#define NODE_RDMA_NLDEV_H

#include "qos/rdma.h"

#define RDMA_NAME_SIZE 64

/* The numbers are the kernel's ABI. Older copies of <rdma/rdma_netlink.h> lack some. */
enum nldev_command {
	NLDEV_RES_GET = 0x1409,
	NLDEV_RES_QP_GET = 0x140a,
	NLDEV_RES_PD_GET = 0x140e,
	NLDEV_STAT_GET = 0x1411,
	NLDEV_RES_CTX_GET = 0x1416,
};

enum nldev_attribute {
	NLDEV_DEV_INDEX = 1,
	NLDEV_DEV_NAME = 2,
	NLDEV_PORT_INDEX = 3,
	NLDEV_SUMMARY = 15,
	NLDEV_SUMMARY_ENTRY = 16,
	NLDEV_SUMMARY_NAME = 17,
	NLDEV_SUMMARY_COUNT = 18,
	NLDEV_QP = 19,
	NLDEV_QP_ENTRY = 20,
	NLDEV_LQPN = 21,
	NLDEV_RQPN = 22,
	NLDEV_RQ_PSN = 23,
	NLDEV_SQ_PSN = 24,
	NLDEV_TYPE = 26,
	NLDEV_STATE = 27,
	NLDEV_PID = 28,
	NLDEV_KERN_NAME = 29,
	NLDEV_PD = 46,
	NLDEV_PD_ENTRY = 47,
	NLDEV_PDN = 60,
	NLDEV_CTXN = 64,
	NLDEV_COUNTERS = 80,
	NLDEV_COUNTER_ENTRY = 81,
	NLDEV_COUNTER_NAME = 82,
	NLDEV_COUNTER_VALUE = 83,
	NLDEV_CTX = 86,
	NLDEV_CTX_ENTRY = 87,
	NLDEV_DRIVER_DETAILS = 97,
	NLDEV_ATTRIBUTES
};

struct nldev_device {
	/* A device that is created again gets a new index. */
	uint32_t index;
	char name[RDMA_NAME_SIZE];
	uint64_t qp_count;
};

struct nldev_qp {
	/* The QP's number on its device. rqpn is that of its peer, and pdn that of its domain. */
	uint32_t lqpn;
	/* The port is 0 before the state INIT. */
	uint32_t port;
	/* The thread that created it, or 0 if that has exited or is not visible. */
	uint32_t thread;
	/* The packet sequence numbers for sending and receiving, which move with traffic. */
	uint32_t sq_psn, rq_psn;
	enum qp_state state;
	const char *type;
	struct opt_int rqpn, pdn;
	/* The kernel module that owns it. This is empty for a process's QP. */
	char kernel_owner[24];
};

/* A protection domain, which holds QPs, or a context, which holds domains. */
struct nldev_parent {
	uint32_t number;
	uint32_t thread;
	struct opt_int context;
};

struct nldev_counter {
	char name[RDMA_NAME_SIZE];
	struct opt_int value;
};

/* All that one request has returned so far. To start one, set `sequence` and zero the rest. */
struct nldev_reply {
	uint32_t sequence;
	bool is_done;
	/* This is an errno value, or 0. It is E2BIG past LIMIT_QPS. */
	int error;
	struct nldev_device *devices;
	size_t device_count;
	struct nldev_qp *qps;
	size_t qp_count;
	struct nldev_parent *parents;
	size_t parent_count;
	struct nldev_counter *counters;
	size_t counter_count;
};

/* Adds one datagram, which must be aligned to 4 bytes. An error also ends the reply. */
void nldev_parse(struct nldev_reply *reply, const void *bytes, size_t length);
void nldev_clear(struct nldev_reply *reply);

#endif
