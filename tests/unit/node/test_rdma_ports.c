/* Tests the RDMA source's ports on a made-up sysfs: GIDs, events, counters and nearest GPUs. */
#include "node/rdma/rdma_source.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "support/source_fixture.h"
#include "support/unit.h"

#define PORT "sys/class/infiniband/mlx5_2/ports/1/"

static struct source_fixture *with_port(void **state)
{
	struct source_fixture *fixture = *state;

	scratch_tree_write(PORT "state", "4: ACTIVE\r\n");
	scratch_tree_write(PORT "link_layer", "Ethernet\n");
	scratch_tree_write(PORT "rate", "2.5 Gb/sec (1X SDR)\n");
	fixture->source = rdma_source_open(&fixture->context);
	return fixture;
}

TEST(the_gid_is_chosen_by_its_kind)
{
	struct source_fixture *fixture = with_port(state);

	scratch_tree_write(PORT "gids/1", "fe80:0000:0000:0000:0000:0000:0000:0001\n");
	scratch_tree_write(PORT "gid_attrs/types/1", "RoCE v2\n");
	scratch_tree_write(PORT "gids/2", "0000:0000:0000:0000:0000:ffff:c000:0201\n");
	scratch_tree_write(PORT "gid_attrs/types/2", "IB/RoCE v1\n");
	scratch_tree_write(PORT "gids/3", "0000:0000:0000:0000:0000:ffff:c000:0201\n");
	scratch_tree_write(PORT "gid_attrs/types/3", "RoCE v2\n");
	scratch_tree_write(PORT "gid_attrs/ndevs/3", "eth\033\n");
	const struct rdma_port *port = source_fixture_sample(fixture, NULL, 0)->rdma.ports;

	assert_string_equal(port->state, "ACTIVE");
	assert_true(port->rate_gbps.value == 2.5);
	assert_string_equal(port->gid, "::ffff:192.0.2.1");
	assert_int_equal(port->gid_index.value, 3);
	assert_string_equal(port->netdev, "eth?");
}

TEST(a_garbled_port_is_unknown_and_sorts_by_number)
{
	struct source_fixture *fixture = with_port(state);

	scratch_tree_write("sys/class/infiniband/mlx5_10/ports/1/rate", "fast Gb/sec");
	const struct rdma *rdma = &source_fixture_sample(fixture, NULL, 0)->rdma;

	assert_int_equal(rdma->port_count, 2);
	assert_string_equal(rdma->ports[1].device, "mlx5_10");
	assert_false(rdma->ports[1].rate_gbps.known || rdma->ports[1].state);
	assert_true(rdma->qps_incomplete);
}

TEST(ports_that_change_are_events)
{
	struct source_fixture *fixture = with_port(state);

	assert_int_equal(source_fixture_sample(fixture, NULL, 0)->event_count, 0);
	scratch_tree_write(PORT "state", "1: DOWN\n");
	assert_contains(source_fixture_sample(fixture, NULL, 0)->events->text, "mlx5_2/1 is DOWN");
	assert_int_equal(source_fixture_sample(fixture, NULL, 0)->event_count, 0);
	scratch_tree_write(PORT "state", "4: ACTIVE\n");
	assert_string_equal(source_fixture_sample(fixture, NULL, 0)->events->kind, "port-up");
	scratch_tree_remove("sys");
	assert_contains(source_fixture_sample(fixture, NULL, 0)->events->text, "is gone");
	assert_contains(snapshot_source(fixture->last, "rdma")->reason, "no RDMA device");
	assert_false(fixture->last->rdma.port_count || fixture->last->rdma.qps_incomplete);
	scratch_tree_write("sys/class/infiniband", "no folder");
	assert_true(source_fixture_sample(fixture, NULL, 0)->rdma.qps_incomplete);
	assert_contains(snapshot_source(fixture->last, "rdma")->reason, "cannot list");
}

TEST(a_port_that_changed_is_next_read_with_the_others)
{
	struct source_fixture *fixture = with_port(state);

	source_fixture_sample(fixture, NULL, 0);
	fixture->now_ns += 20 * NS_PER_S;
	scratch_tree_write(PORT "state", "1: DOWN\n");
	source_fixture_sample(fixture, NULL, 0);
	scratch_tree_write(PORT "rate", "400 Gb/sec (4X NDR)\n");
	assert_true(source_fixture_sample(fixture, NULL, 0)->rdma.ports->rate_gbps.value == 2.5);
	fixture->now_ns += 10 * NS_PER_S;
	assert_true(source_fixture_sample(fixture, NULL, 0)->rdma.ports->rate_gbps.value == 400);
}

static const struct rdma_counter *counter_named(const struct rdma_port *port, const char *name)
{
	for_each(counter, port->counters, port->counter_count)
		if (strcmp(counter->name, name) == 0)
			return counter;
	return NULL;
}

static void write_counters(const char *value)
{
	scratch_tree_write(PORT "counters/port_xmit_data", value);
	scratch_tree_write(PORT "hw_counters/local_ack_timeout_err", value);
	scratch_tree_write(PORT "hw_counters/active_qps", value);
	scratch_tree_write(PORT "hw_counters/brand_new", value);
	scratch_tree_write(PORT "hw_counters/lifespan", value);
}

TEST(counters_become_rates_with_a_severity)
{
	struct source_fixture *fixture = with_port(state);

	write_counters("100\n");
	scratch_tree_write(PORT "counters/symbol_error", "N/A (no PMA)\n");
	const struct rdma_port *port = source_fixture_sample(fixture, NULL, 0)->rdma.ports;

	assert_false(port->tx_bytes_per_s.known || counter_named(port, "lifespan"));
	assert_false(counter_named(port, "symbol_error")->value.known);
	assert_int_equal(counter_named(port, "local_ack_timeout_err")->severity, SEVERITY_NONE);
	write_counters("150\n");
	port = source_fixture_sample(fixture, NULL, 0)->rdma.ports;
	assert_true(port->tx_bytes_per_s.value == 200 && !port->rx_bytes_per_s.known);
	assert_true(counter_named(port, "brand_new")->per_s.value == 50);
	assert_false(counter_named(port, "active_qps")->per_s.known);
	assert_int_equal(counter_named(port, "local_ack_timeout_err")->severity, SEVERITY_WARNING);
	write_counters("3\n");
	fixture->now_ns += 10 * NS_PER_S;
	port = source_fixture_sample(fixture, NULL, 0)->rdma.ports;
	assert_false(port->tx_bytes_per_s.known);
	assert_int_equal(counter_named(port, "local_ack_timeout_err")->severity, SEVERITY_NONE);
}

/* Sets a counter, and returns it as read once any earlier severity has run out. */
static const struct rdma_counter *set_counter(struct source_fixture *fixture, const char *name,
					      int value)
{
	char path[200], text[20];

	scratch_tree_write(text_format(path, sizeof(path), PORT "counters/%s", name),
			   text_format(text, sizeof(text), "%d", value));
	fixture->now_ns += 11 * NS_PER_S;
	return counter_named(source_fixture_sample(fixture, NULL, 0)->rdma.ports, name);
}

TEST(a_rise_has_the_severity_of_its_kind)
{
	static const struct {
		const char *name;
		enum counter_severity severity;
	} cases[] = {
		{ "unrecoverable_err", SEVERITY_ALARM }, { "req_cqe_error", SEVERITY_WARNING },
		{ "link_downed", SEVERITY_WARNING },	 { "req_cqe_flush_error", SEVERITY_INFO },
		{ "brand_new", SEVERITY_INFO },		 { "rx_write_requests", SEVERITY_NONE },
		{ "active_qps", SEVERITY_NONE },	 { "db_fifo_register", SEVERITY_NONE },
	};
	struct source_fixture *fixture = with_port(state);

	for_each(row, cases, ARRAY_SIZE(cases)) {
		assert_int_equal(set_counter(fixture, row->name, 1)->severity, SEVERITY_NONE);
		assert_int_equal(set_counter(fixture, row->name, 2)->severity, row->severity);
		assert_int_equal(set_counter(fixture, row->name, 2)->severity, SEVERITY_NONE);
	}
}

TEST(a_full_counter_warns_once_and_has_no_rate)
{
	static const struct {
		const char *name;
		int ceiling;
	} cases[] = { { "local_link_integrity_errors", 15 },
		      { "link_downed", 255 },
		      { "symbol_error", 65535 } };
	struct source_fixture *fixture = with_port(state);

	for_each(row, cases, ARRAY_SIZE(cases)) {
		set_counter(fixture, row->name, 0);
		assert_true(set_counter(fixture, row->name, row->ceiling - 1)->per_s.known);
		assert_int_equal(set_counter(fixture, row->name, row->ceiling)->severity,
				 SEVERITY_WARNING);
		assert_false(set_counter(fixture, row->name, row->ceiling)->per_s.known);
	}
}

TEST(the_nearest_gpus_share_the_most_with_the_nic)
{
	const struct gpu gpus[] = { { .index = 0, .pci = "far" },
				    { .index = 1, .pci = "numa" },
				    { .index = 2, .pci = "bench" },
				    { .index = 3, .pci = "switch" } };
	struct source_fixture *fixture = *state;

	scratch_tree_write("sys/devices/pci0:0/a/nic/infiniband/ib0/ports/1/state", "4: ACTIVE");
	scratch_tree_write("sys/devices/pci0:0/a/nic/infiniband/ib0/device/numa_node", "1\n");
	scratch_tree_write("sys/devices/pci0:00/numa/numa_node", "1\n");
	scratch_tree_write("sys/devices/pci0:8/far/numa_node", "0\n");
	scratch_tree_link("sys/class/infiniband/ib0", "../../devices/pci0:0/a/nic/infiniband/ib0");
	scratch_tree_link("sys/bus/pci/devices/far", "../../../devices/pci0:8/far");
	scratch_tree_link("sys/bus/pci/devices/numa", "../../../devices/pci0:00/numa");
	scratch_tree_link("sys/bus/pci/devices/bench", "../../../devices/pci0:0/ab/bench");
	scratch_tree_link("sys/bus/pci/devices/switch", "../../../devices/pci0:0/a/switch");
	fixture->source = rdma_source_open(&fixture->context);
	assert_int_equal(source_fixture_sample(fixture, gpus, 1)->rdma.ports->nearest_gpu_count, 0);
	for (size_t last = DISTANCE_NUMA_NODE; last <= DISTANCE_SWITCH; last++) {
		const struct rdma_port *port =
			source_fixture_sample(fixture, gpus, last + 1)->rdma.ports;

		assert_int_equal(port->nearest_gpu_count, 1);
		assert_int_equal(port->nearest_gpus->index, last);
		assert_int_equal(port->nearest_gpus->shares, last);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_SOURCE_FIXTURE(the_gid_is_chosen_by_its_kind),
		WITH_SOURCE_FIXTURE(a_garbled_port_is_unknown_and_sorts_by_number),
		WITH_SOURCE_FIXTURE(ports_that_change_are_events),
		WITH_SOURCE_FIXTURE(a_port_that_changed_is_next_read_with_the_others),
		WITH_SOURCE_FIXTURE(counters_become_rates_with_a_severity),
		WITH_SOURCE_FIXTURE(a_rise_has_the_severity_of_its_kind),
		WITH_SOURCE_FIXTURE(a_full_counter_warns_once_and_has_no_rate),
		WITH_SOURCE_FIXTURE(the_nearest_gpus_share_the_most_with_the_nic),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
