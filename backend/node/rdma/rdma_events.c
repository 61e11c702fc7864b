#include "node/rdma/rdma_events.h"

#include <inttypes.h>

#include "qos/memory.h"
#include "qos/strbuf.h"
#include "qos/text.h"

static const struct rdma_port *find_port(const struct ports_result *ports,
					 const struct rdma_port *wanted)
{
	for_each(port, ports->ports, ports->port_count)
		if (port->port == wanted->port && text_equal(port->device, wanted->device))
			return port;
	return NULL;
}

static bool is_active(const struct rdma_port *port)
{
	return port && text_equal(port->state, "ACTIVE");
}

void rdma_events_compare_ports(struct events *events, const struct ports_result *before,
			       const struct ports_result *now)
{
	for_each(old, before->ports, before->port_count) {
		const struct rdma_port *port = find_port(now, old);
		const char *state = port ? port->state : "gone";

		if (is_active(old) && !is_active(port))
			events_add(events, EVENT_ERROR, "port-down", 0, "RDMA port %s/%d is %s",
				   old->device, old->port, state ? state : "unreadable");
	}
	for_each(port, now->ports, now->port_count)
		if (is_active(port) && !is_active(find_port(before, port)))
			events_add(events, EVENT_INFO, "port-up", 0, "RDMA port %s/%d is ACTIVE",
				   port->device, port->port);
}

static void report_failure(struct events *events, const struct qp *first, size_t count)
{
	struct strbuf subject = strbuf_format("QP %" PRId64 " on %s", first->lqpn, first->device);

	if (count > 1)
		strbuf_append(&subject, " and %zu more", count - 1);
	if (first->pid.known)
		strbuf_append(&subject, " of process %" PRId64, first->pid.value);
	events_add(events, EVENT_WARNING, "qp-error", (pid_t)first->pid.value, "%s entered ERR",
		   subject.text);
}

void rdma_events_report_failed_qps(struct events *events, const struct rdma *failed)
{
	size_t first = 0;

	for (size_t end = 1; end <= failed->qp_count; end++) {
		if (end < failed->qp_count &&
		    failed->qps[end].pid.value == failed->qps[first].pid.value)
			continue;
		report_failure(events, &failed->qps[first], end - first);
		first = end;
	}
}
