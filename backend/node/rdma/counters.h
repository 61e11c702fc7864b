/* One port's counters, followed so as to give rates. A zeroed set is empty. */
#ifndef NODE_RDMA_COUNTERS_H
#define NODE_RDMA_COUNTERS_H

#include "base/arena.h"
#include "qos/rdma.h"

struct port_counters {
	struct tracked_counter *items; /* by name */
	size_t count;
	int64_t standard_due_ns;
};

void counters_update(struct port_counters *counters, const char *name, struct opt_int value,
		     int64_t now_ns);

/* These note the files of a port's hw_counters/ and counters/. */
void counters_read_hardware(struct port_counters *counters, int port_fd, int64_t now_ns);
void counters_read_standard(struct port_counters *counters, int port_fd, int64_t now_ns);

/* Sets the port's counters and throughput. */
void counters_publish(const struct port_counters *counters, struct arena *arena,
		      struct rdma_port *port);
void counters_clear(struct port_counters *counters);

#endif
