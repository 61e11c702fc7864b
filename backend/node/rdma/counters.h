/*
 * Follows the counters of one RDMA port from read to read. It turns them into rates, and gives one
 * that rises the severity of its kind, which counter_kinds.h finds. It runs on the worker that
 * reads the ports.
 */
#ifndef NODE_RDMA_COUNTERS_H
#define NODE_RDMA_COUNTERS_H

#include "base/arena.h"
#include "qos/rdma.h"

/* A zeroed set is empty. */
struct port_counters {
	/* The counters are sorted by name. */
	struct tracked_counter *items;
	size_t count;
	/* When all of the port's counters/ folder is next read. */
	int64_t standard_due_ns;
};

/* Stores a counter's new value and computes its rate. A new name is added to the set. */
void counters_update(struct port_counters *counters, const char *name, struct opt_int value,
		     int64_t now_ns);

/* These update the set from the sysfs folders hw_counters/ and counters/ below @port_fd. */
void counters_read_hardware(struct port_counters *counters, int port_fd, int64_t now_ns);
void counters_read_standard(struct port_counters *counters, int port_fd, int64_t now_ns);

/* Copies the counters, and the throughput that follows from them, into @port. */
void counters_publish(const struct port_counters *counters, struct arena *arena,
		      struct rdma_port *port);
void counters_clear(struct port_counters *counters);

#endif
