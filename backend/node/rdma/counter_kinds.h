/*
 * Says what an RDMA port's counter means, from its name. It knows InfiniBand's standard counters
 * and those of mlx5, bnxt_re, ionic and rxe; docs/rdma.md says where the names come from. These are
 * pure functions, which counters.c calls.
 */
#ifndef NODE_RDMA_COUNTER_KINDS_H
#define NODE_RDMA_COUNTER_KINDS_H

#include "qos/rdma.h"

/* The figure of a port's throughput that a counter gives, if any. */
enum throughput_figure {
	THROUGHPUT_NONE,
	THROUGHPUT_TX_BYTES,
	THROUGHPUT_RX_BYTES,
	THROUGHPUT_TX_PACKETS,
	THROUGHPUT_RX_PACKETS,
};

struct counter_meaning {
	enum counter_kind kind;
	enum throughput_figure figure;
	/* A gauge is a level rather than a total, so it has no rate. */
	bool is_gauge;
	/* A counter that has reached this value may have stopped counting. */
	int64_t ceiling;
};

/* A name that is not listed gets the kind COUNTER_OTHER. */
struct counter_meaning classify_counter(const char *name);

#endif
