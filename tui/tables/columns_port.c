/*
 * Two tables: RDMA ports (items are struct rdma_port) for the RDMA view, and their hardware
 * counters (struct counter_row) for the Ports view. tables/columns.h declares what this file
 * exports.
 */
#include "qos/limits.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "tables/columns.h"
#include "tables/format.h"

#define BITS_PER_GIGABIT 1e9

enum style columns_severity_style(enum counter_severity severity)
{
	static const enum style styles[] = {
		[SEVERITY_INFO] = STYLE_ACCENT,
		[SEVERITY_WARNING] = STYLE_WARNING,
		[SEVERITY_ALARM] = STYLE_ERROR,
	};

	return styles[severity];
}

const struct rdma_counter *columns_worst_counter(const struct rdma_port *port)
{
	const struct rdma_counter *worst = NULL;

	for_each(counter, port->counters, port->counter_count)
		if (counter->severity &&
		    (!worst || counter->severity > worst->severity ||
		     (counter->severity == worst->severity && counter->kind > worst->kind)))
			worst = counter;
	return worst;
}

static const struct rdma_port *as_port(const void *item)
{
	return item;
}

static void get_name(const void *item, struct column_field *field)
{
	column_set_text(field, format_port_name(as_port(item)->device, as_port(item)->port).text);
}

static void get_state(const void *item, struct column_field *field)
{
	column_set_text(field, as_port(item)->state);
	field->style = text_equal(as_port(item)->state, "ACTIVE") ? STYLE_GOOD : STYLE_ERROR;
}

static void get_rate(const void *item, struct column_field *field)
{
	struct opt_real gbps = as_port(item)->rate_gbps;

	if (gbps.known)
		column_set(field, gbps.value, "%gG", gbps.value);
}

static void get_link(const void *item, struct column_field *field)
{
	column_set_text(field, as_port(item)->link_layer);
}

/* An InfiniBand port has no such value, so it shows "-" rather than unknown. */
static void set_ethernet_text(const struct rdma_port *port, const char *text,
			      struct column_field *field)
{
	if (!text && text_equal(port->link_layer, "InfiniBand"))
		column_set_none(field);
	else
		column_set_text(field, text);
}

static void get_netdev(const void *item, struct column_field *field)
{
	set_ethernet_text(item, as_port(item)->netdev, field);
}

static void get_gid(const void *item, struct column_field *field)
{
	set_ethernet_text(item, as_port(item)->gid, field);
}

static void get_gpus(const void *item, struct column_field *field)
{
	bool is_near[LIMIT_GPUS] = { 0 };

	for_each(gpu, as_port(item)->nearest_gpus, as_port(item)->nearest_gpu_count)
		if (gpu->index >= 0 && gpu->index < LIMIT_GPUS)
			is_near[gpu->index] = true;
	columns_set_gpus(field, is_near);
}

/* Shows Gb/s, or packets a second for a device that counts no bytes, such as Soft-RoCE. */
static void set_throughput(struct opt_real bytes, struct opt_real packets,
			   struct column_field *field)
{
	double gbps = bytes.value * 8 / BITS_PER_GIGABIT;

	if (bytes.known)
		column_set(field, gbps, "%.*f Gb/s", gbps > 0 && gbps < 10 ? 2 : 0, gbps);
	else if (packets.known)
		column_set(field, 0, "%s pkt/s", units_count(packets.value).text);
}

static void get_sent(const void *item, struct column_field *field)
{
	set_throughput(as_port(item)->tx_bytes_per_s, as_port(item)->tx_packets_per_s, field);
}

static void get_received(const void *item, struct column_field *field)
{
	set_throughput(as_port(item)->rx_bytes_per_s, as_port(item)->rx_packets_per_s, field);
}

static void get_signal(const void *item, struct column_field *field)
{
	const struct rdma_counter *worst = columns_worst_counter(item);

	if (worst) {
		column_set_text(field, enum_word(&counter_kind_names, worst->kind));
		field->style = columns_severity_style(worst->severity);
		return;
	}
	for_each(counter, as_port(item)->counters, as_port(item)->counter_count)
		if (counter->per_s.known && rdma_severity_of(counter->kind))
			column_set_none(field);
}

static const struct column port_table[] = {
	{ .title = "PORT",
	  .width = 6,
	  .priority = 9,
	  .flags = 0,
	  .get = get_name,
	  .help = "The RDMA device, and its port if not 1" },
	{ .title = "STATE",
	  .width = 6,
	  .priority = 8,
	  .flags = 0,
	  .get = get_state,
	  .help = "Only ACTIVE carries traffic" },
	{ .title = "RATE",
	  .width = 4,
	  .priority = 4,
	  .flags = COLUMN_RIGHT,
	  .get = get_rate,
	  .help = "The link's speed, in bits a second" },
	{ .title = "LINK",
	  .width = 4,
	  .priority = 1,
	  .flags = 0,
	  .get = get_link,
	  .help = "Ethernet (RoCE) or InfiniBand" },
	{ .title = "NETDEV",
	  .width = 6,
	  .priority = 2,
	  .flags = 0,
	  .get = get_netdev,
	  .help = "The network interface of its GID" },
	{ .title = "GPUS",
	  .width = 4,
	  .priority = 3,
	  .flags = COLUMN_ELASTIC,
	  .get = get_gpus,
	  .help = "The GPUs nearest to it on PCIe" },
	{ .title = "TX",
	  .width = 8,
	  .priority = 6,
	  .flags = COLUMN_RIGHT,
	  .get = get_sent,
	  .help = "What it sends; packets if it counts no bytes" },
	{ .title = "RX",
	  .width = 8,
	  .priority = 5,
	  .flags = COLUMN_RIGHT,
	  .get = get_received,
	  .help = "What it receives" },
	{ .title = "SIGNAL",
	  .width = 6,
	  .priority = 7,
	  .flags = 0,
	  .get = get_signal,
	  .help = "The worst kind of counter that rose in the last 10 s" },
	{ .title = "GID",
	  .width = 3,
	  .priority = 0,
	  .flags = 0,
	  .get = get_gid,
	  .help = "Its RoCE v2 address; c shows it where there is no room" },
};

const struct column_table port_columns = { .columns = port_table, .count = ARRAY_SIZE(port_table) };

const char *columns_counter_meaning(enum counter_kind kind)
{
	static const char *const meanings[] = {
		[COUNTER_OTHER] = "meaning unknown",
		[COUNTER_TRAFFIC] = "",
		[COUNTER_FLUSH] = "a closed QP had work left",
		[COUNTER_CONGESTION] = "the fabric slows senders",
		[COUNTER_LOSS] = "packets lost or reordered",
		[COUNTER_TIMEOUT] = "a peer does not answer",
		[COUNTER_RNR] = "a receiver is not ready",
		[COUNTER_LINK] = "a bad cable or port",
		[COUNTER_ERROR] = "a request failed",
		[COUNTER_FATAL] = "an error killed a QP",
		[COUNTER_EXHAUSTED] = "a QP gave up and died",
	};

	return meanings[kind];
}

/*
 * Blanks @field, and returns the row's counter. For a port's own row, it returns the port's worst
 * counter, or NULL if all is well.
 */
static const struct rdma_counter *choose_shown_counter(const void *item, struct column_field *field)
{
	const struct counter_row *row = item;

	column_set_text(field, "");
	return row->counter ? row->counter : columns_worst_counter(row->port);
}

static void get_counter(const void *item, struct column_field *field)
{
	const struct counter_row *row = item;

	column_set_text(field, row->counter ? row->counter->name : format_port(row->port).text);
	field->style = row->counter ? columns_severity_style(row->counter->severity) : STYLE_STRONG;
}

static void get_per_second(const void *item, struct column_field *field)
{
	const struct counter_row *row = item;

	if (row->counter)
		column_set_count(field, row->counter->per_s);
	else
		column_set_text(field, "");
}

static void get_total(const void *item, struct column_field *field)
{
	const struct counter_row *row = item;

	if (row->counter)
		column_set_int(field, row->counter->value);
	else
		column_set_text(field, "");
}

static void get_kind(const void *item, struct column_field *field)
{
	const struct rdma_counter *counter = choose_shown_counter(item, field);

	if (counter)
		column_set_text(field, enum_word(&counter_kind_names, counter->kind));
}

static void get_severity(const void *item, struct column_field *field)
{
	const struct rdma_counter *counter = choose_shown_counter(item, field);

	if (counter && counter->severity) {
		column_set(field, counter->severity, "%s",
			   enum_word(&counter_severity_names, counter->severity));
		field->style = columns_severity_style(counter->severity);
	}
}

static void get_meaning(const void *item, struct column_field *field)
{
	const struct rdma_counter *counter = choose_shown_counter(item, field);

	/* A remark on every gauge and idle unknown counter would hide the one that rises. */
	if (counter && (counter->kind != COUNTER_OTHER || counter->severity)) {
		column_set_text(field, columns_counter_meaning(counter->kind));
		field->style = counter->severity ? STYLE_PLAIN : STYLE_FAINT;
	}
}

static const struct column counter_table[] = {
	{ .title = "COUNTER",
	  .width = 12,
	  .priority = 5,
	  .flags = COLUMN_TREE | COLUMN_SEARCHED,
	  .get = get_counter,
	  .help = "The driver's name for it, under its port" },
	{ .title = "PER SEC",
	  .width = 7,
	  .priority = 4,
	  .flags = COLUMN_NUMBER,
	  .get = get_per_second,
	  .help = "How fast it rises; unknown for a gauge" },
	{ .title = "TOTAL",
	  .width = 5,
	  .priority = 2,
	  .flags = COLUMN_NUMBER,
	  .get = get_total,
	  .help = "Its value" },
	{ .title = "KIND",
	  .width = 10,
	  .priority = 0,
	  .flags = COLUMN_SEARCHED,
	  .get = get_kind,
	  .help = "What it counts, such as loss or link; other if not known" },
	{ .title = "SEVERITY",
	  .width = 8,
	  .priority = 3,
	  .flags = COLUMN_AMOUNT | COLUMN_SEARCHED,
	  .get = get_severity,
	  .help = "info, warning or alarm, for 10 s after it rose" },
	{ .title = "MEANING",
	  .width = 21,
	  .priority = 1,
	  .flags = COLUMN_ELASTIC,
	  .get = get_meaning,
	  .help = "What a rise says" },
};

const struct column_table counter_columns = { .columns = counter_table,
					      .count = ARRAY_SIZE(counter_table) };
