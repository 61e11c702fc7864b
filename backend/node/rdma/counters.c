#include "node/rdma/counters.h"

#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "node/rdma/nldev.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"

/* A counter keeps its severity this long after it rose, so that one lost packet can be seen. */
#define SEVERITY_LIFE_NS (10 * NS_PER_S)
/* Each file of counters/ is a query to the device, so only the data counters are read each time. */
#define STANDARD_INTERVAL_NS (5 * NS_PER_S)
#define BYTES_PER_DATA_WORD 4
/* This is several times what any driver has. */
#define MAX_COUNTERS 1024

struct tracked_counter {
	char name[RDMA_NAME_SIZE];
	enum counter_kind kind;
	struct opt_int value;
	struct opt_real per_s;
	int64_t read_ns, severe_until_ns;
};

/* Names stand between spaces, in this order: mlx5 and the standard set, bnxt_re, ionic, rxe. */
static const char tx_bytes[] = " port_xmit_data tx_bytes tx_rdma_ucast_bytes ";
static const char rx_bytes[] = " port_rcv_data rx_bytes rx_rdma_ucast_bytes ";
static const char tx_packets[] = " port_xmit_packets tx_pkts tx_rdma_ucast_pkts sent_pkts ";
static const char rx_packets[] = " port_rcv_packets rx_pkts rx_rdma_ucast_pkts rcvd_pkts ";

static const struct {
	enum counter_kind kind;
	const char *names;
} kinds[] = {
	{ COUNTER_TRAFFIC, tx_bytes },
	{ COUNTER_TRAFFIC, rx_bytes },
	{ COUNTER_TRAFFIC, tx_packets },
	{ COUNTER_TRAFFIC, rx_packets },
	{ COUNTER_CONGESTION,
	  " np_ecn_marked_roce_packets np_cnp_sent rp_cnp_handled rp_cnp_ignored port_xmit_wait"
	  " rx_ecn_marked_pkts tx_cnp_pkts rx_cnp_pkts np_cnp_pkts"
	  " rx_rdma_ecn_pkts tx_rdma_cnp_pkts rx_rdma_cnp_pkts " },
	{ COUNTER_LOSS, " out_of_sequence packet_seq_err implied_nak_seq_err"
			" port_rcv_errors port_xmit_discards"
			" oos_drop_count seq_err_naks_rcvd rx_roce_errors rx_roce_discards"
			" resp_rx_outouf_seq req_rx_pkt_seq_err req_rx_impl_nak_seq_err"
			" resp_tx_pkt_seq_err tx_rdma_retx_pkts"
			" out_of_seq_request rcvd_seq_err " },
	{ COUNTER_TIMEOUT, " local_ack_timeout_err roce_adp_retrans"
			   " to_retransmits"
			   " tx_rdma_ack_timeout"
			   " completer_retry_err " },
	{ COUNTER_RNR, " rnr_nak_retry_err out_of_buffer"
		       " rnr_naks_rcvd rx_out_of_buffer"
		       " req_rx_rnr_retry_err resp_rx_outof_buf resp_tx_rnr_retry_err"
		       " rcvd_rnr_err send_rnr_err " },
	{ COUNTER_EXHAUSTED, " req_transport_retries_exceeded req_rnr_retries_exceeded"
			     " max_retry_exceeded"
			     " req_tx_retry_excd_err"
			     " retry_exceeded_err retry_rnr_exceeded_err " },
};

enum counter_severity rdma_severity_of(enum counter_kind kind)
{
	static const enum counter_severity severities[] = {
		[COUNTER_CONGESTION] = SEVERITY_INFO, [COUNTER_LOSS] = SEVERITY_WARNING,
		[COUNTER_TIMEOUT] = SEVERITY_WARNING, [COUNTER_RNR] = SEVERITY_WARNING,
		[COUNTER_EXHAUSTED] = SEVERITY_ALARM,
	};

	return severities[kind];
}

static bool is_among(const char *name, const char *names)
{
	char word[RDMA_NAME_SIZE + 2];

	return strstr(names, text_format(word, sizeof(word), " %s ", name)) != NULL;
}

/* InfiniBand's two data counters count words of 4 bytes. */
static bool counts_words(const char *name)
{
	return text_equal(name, "port_xmit_data") || text_equal(name, "port_rcv_data");
}

/* These are levels rather than totals, so they have no rate. */
static bool is_gauge(const char *name)
{
	return text_after(name, "active_") || text_after(name, "watermark_");
}

/* A struct tracked_counter starts with its name, so this compares those too. */
static int compare_names(const void *one, const void *other)
{
	return strcmp(one, other);
}

static void add_counter(struct port_counters *counters, const char *name, struct opt_int value,
			int64_t now_ns)
{
	struct tracked_counter counter = { .value = value,
					   .read_ns = now_ns,
					   .severe_until_ns = now_ns };

	text_format(counter.name, sizeof(counter.name), "%s", name);
	/* A name that had to be changed would never be found again. */
	if (!text_equal(counter.name, name) || counters->count == MAX_COUNTERS)
		return;
	for_each(row, kinds, ARRAY_SIZE(kinds))
		if (is_among(name, row->names))
			counter.kind = row->kind;
	*ARRAY_PUSH(counters->items, counters->count) = counter;
	array_sort(counters->items, counters->count, sizeof(counter), compare_names);
}

void counters_update(struct port_counters *counters, const char *name, struct opt_int value,
		     int64_t now_ns)
{
	struct tracked_counter *counter = array_search(name, counters->items, counters->count,
						       sizeof(*counter), compare_names);

	if (!counter)
		add_counter(counters, name, value, now_ns);
	if (!counter || now_ns <= counter->read_ns)
		return;
	int64_t rise = value.value - counter->value.value;

	counter->per_s = (struct opt_real){ 0 };
	/* A fall is a reset, and InfiniBand's 32-bit counters stick at the top. */
	if (value.known && counter->value.known && rise >= 0 && value.value != UINT32_MAX &&
	    !is_gauge(name))
		counter->per_s =
			known_real((double)rise * NS_PER_S / (double)(now_ns - counter->read_ns));
	if (counter->per_s.value > 0)
		counter->severe_until_ns = now_ns + SEVERITY_LIFE_NS;
	counter->value = value;
	counter->read_ns = now_ns;
}

static void read_counter_folder(struct port_counters *counters, DIR *folder, bool only_data,
				int64_t now_ns)
{
	if (!folder)
		return;
	for (struct dirent *entry; (entry = readdir(folder));) {
		const char *name = entry->d_name;
		uint64_t value;

		/* "lifespan" is a setting. */
		if (name[0] == '.' || text_equal(name, "lifespan") ||
		    (only_data && !counts_words(name)))
			continue;
		bool succeeded =
			files_read_u64(dirfd(folder), &value, "%s", name) && value <= INT64_MAX;

		counters_update(counters, name,
				succeeded ? known_int((int64_t)value) : (struct opt_int){ 0 },
				now_ns);
	}
	closedir(folder);
}

void counters_read_hardware(struct port_counters *counters, int port_fd, int64_t now_ns)
{
	read_counter_folder(counters, files_open_folder(port_fd, "hw_counters"), false, now_ns);
}

void counters_read_standard(struct port_counters *counters, int port_fd, int64_t now_ns)
{
	bool is_due = now_ns >= counters->standard_due_ns;

	if (is_due)
		counters->standard_due_ns = now_ns + STANDARD_INTERVAL_NS;
	read_counter_folder(counters, files_open_folder(port_fd, "counters"), !is_due, now_ns);
}

static struct opt_real find_traffic_rate(const struct port_counters *counters, const char *names)
{
	for_each(counter, counters->items, counters->count)
		if (counter->kind == COUNTER_TRAFFIC && counter->per_s.known &&
		    is_among(counter->name, names))
			return known_real(counter->per_s.value *
					  (counts_words(counter->name) ? BYTES_PER_DATA_WORD : 1));
	return (struct opt_real){ 0 };
}

void counters_publish(const struct port_counters *counters, struct arena *arena,
		      struct rdma_port *port)
{
	for_each(counter, counters->items, counters->count)
		*ARENA_PUSH(arena, port->counters, port->counter_count) = (struct rdma_counter){
			.name = arena_text(arena, counter->name),
			.kind = counter->kind,
			.severity = counter->read_ns < counter->severe_until_ns
					    ? rdma_severity_of(counter->kind)
					    : SEVERITY_NONE,
			.value = counter->value,
			.per_s = counter->per_s,
		};
	port->tx_bytes_per_s = find_traffic_rate(counters, tx_bytes);
	port->rx_bytes_per_s = find_traffic_rate(counters, rx_bytes);
	port->tx_packets_per_s = find_traffic_rate(counters, tx_packets);
	port->rx_packets_per_s = find_traffic_rate(counters, rx_packets);
}

void counters_clear(struct port_counters *counters)
{
	free(counters->items);
	*counters = (struct port_counters){ 0 };
}
