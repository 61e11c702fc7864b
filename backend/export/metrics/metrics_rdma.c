/*
 * The tables (see page_writer.h) of the Prometheus metrics for each RDMA port, and the node's queue
 * pairs by state.
 *
 * metrics.h declares the groups of tables. metrics_format_page() goes through them for the
 * exporter, on the main thread of `serve`.
 */
#include "export/metrics/metrics.h"
#include "qos/text.h"

static void walk_ports(struct page_writer *page, const struct snapshot *snapshot)
{
	for_each(port, snapshot->rdma.ports, snapshot->rdma.port_count) {
		struct strbuf labels = page_writer_label(NULL, "device", port->device);

		labels = page_writer_number_label(&labels, "port", port->port);
		page_writer_add_item(page, port, &labels);
	}
}

static void write_active(struct page_writer *page, const void *item, const struct strbuf *labels)
{
	const char *state = ((const struct rdma_port *)item)->state;

	page_writer_add_series(page, "", labels,
			       (struct opt_real){ state != NULL, text_equal(state, "ACTIVE") });
}

static void write_trouble_counters(struct page_writer *page, const void *item,
				   const struct strbuf *labels)
{
	const struct rdma_port *port = item;

	for_each(counter, port->counters, port->counter_count) {
		if (counter->kind == COUNTER_OTHER || counter->kind == COUNTER_TRAFFIC)
			continue;
		struct strbuf all = page_writer_label(labels, "counter", counter->name);

		all = page_writer_label(&all, "kind",
					enum_word(&counter_kind_names, counter->kind));
		page_writer_add_series(
			page, "", &all,
			(struct opt_real){ counter->value.known, (double)counter->value.value });
	}
}

static const struct exported_family port_families[] = {
	{ "rdma_port_active", "1 while an RDMA port is ACTIVE.", .write = write_active },
	{ "rdma_port_transmit_bytes_per_second", "What it sends.",
	  MEMBER(struct rdma_port, tx_bytes_per_s) },
	{ "rdma_port_receive_bytes_per_second", "What it receives.",
	  MEMBER(struct rdma_port, rx_bytes_per_s) },
	{ "rdma_port_troubles_total",
	  "The driver's counters of congestion, loss, retries and errors.",
	  .write = write_trouble_counters },
};
const struct metric_group port_metric_group = METRIC_GROUP(walk_ports, port_families);

static void walk_qp_states(struct page_writer *page, const struct snapshot *snapshot)
{
	for_each(tally, snapshot->rdma.tallies, snapshot->rdma.tally_count) {
		const char *state = enum_word(&qp_state_names, tally->state);
		struct strbuf labels = page_writer_label(NULL, "state", state ? state : "unknown");

		page_writer_add_item(page, tally, &labels);
	}
}

static const struct exported_family qp_families[] = {
	{ "rdma_qps", "The node's queue pairs in each state.",
	  MEMBER(struct qp_state_count, count) },
};
const struct metric_group qp_metric_group = METRIC_GROUP(walk_qp_states, qp_families);
