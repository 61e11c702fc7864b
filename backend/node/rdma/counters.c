#include "node/rdma/counters.h"

#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "node/rdma/counter_kinds.h"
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
	struct counter_meaning meaning;
	struct opt_int value;
	struct opt_real per_s;
	int64_t read_ns, severe_until_ns;
};

/* InfiniBand's two data counters count words of 4 bytes. */
static bool counts_words(const char *name)
{
	return text_equal(name, "port_xmit_data") || text_equal(name, "port_rcv_data");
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
	counter.meaning = classify_counter(name);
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
	/* A fall is a reset. */
	bool is_comparable =
		value.known && counter->value.known && rise >= 0 && !counter->meaning.is_gauge;

	counter->per_s = (struct opt_real){ 0 };
	/* A counter that is stuck at its ceiling would otherwise claim that nothing goes wrong. */
	if (is_comparable && value.value != counter->meaning.ceiling)
		counter->per_s =
			known_real((double)rise * NS_PER_S / (double)(now_ns - counter->read_ns));
	if (is_comparable && rise > 0)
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

static struct opt_real find_traffic_rate(const struct port_counters *counters,
					 enum throughput_figure figure)
{
	for_each(counter, counters->items, counters->count)
		if (counter->meaning.figure == figure && counter->per_s.known)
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
			.kind = counter->meaning.kind,
			.severity = counter->read_ns < counter->severe_until_ns
					    ? rdma_severity_of(counter->meaning.kind)
					    : SEVERITY_NONE,
			.value = counter->value,
			.per_s = counter->per_s,
		};
	port->tx_bytes_per_s = find_traffic_rate(counters, THROUGHPUT_TX_BYTES);
	port->rx_bytes_per_s = find_traffic_rate(counters, THROUGHPUT_RX_BYTES);
	port->tx_packets_per_s = find_traffic_rate(counters, THROUGHPUT_TX_PACKETS);
	port->rx_packets_per_s = find_traffic_rate(counters, THROUGHPUT_RX_PACKETS);
}

void counters_clear(struct port_counters *counters)
{
	free(counters->items);
	*counters = (struct port_counters){ 0 };
}
