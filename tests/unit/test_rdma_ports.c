#include "fake_root.h"
#include "qos/memory.h"
#include "rdma/rdma_source.h"
#include "unit.h"

#define PORT "sys/class/infiniband/mlx5_2/ports/1/"

static struct fake_root *with_port(void **state)
{
	struct fake_root *root = *state;

	fake_root_write(root, PORT "state", "4: ACTIVE\r\n");
	fake_root_write(root, PORT "link_layer", "Ethernet\n");
	fake_root_write(root, PORT "rate", "2.5 Gb/sec (1X SDR)\n");
	root->source = rdma_source_open(&root->context);
	return root;
}

static void the_gid_is_chosen_by_its_kind(void **state)
{
	struct fake_root *root = with_port(state);

	fake_root_write(root, PORT "gids/1", "fe80:0000:0000:0000:0000:0000:0000:0001\n");
	fake_root_write(root, PORT "gid_attrs/types/1", "RoCE v2\n");
	fake_root_write(root, PORT "gids/2", "0000:0000:0000:0000:0000:ffff:c000:0201\n");
	fake_root_write(root, PORT "gid_attrs/types/2", "IB/RoCE v1\n");
	fake_root_write(root, PORT "gids/3", "0000:0000:0000:0000:0000:ffff:c000:0201\n");
	fake_root_write(root, PORT "gid_attrs/types/3", "RoCE v2\n");
	fake_root_write(root, PORT "gid_attrs/ndevs/3", "eth\033\n");
	const struct rdma_port *port = fake_root_sample(root, NULL, 0)->rdma.ports;

	assert_string_equal(port->state, "ACTIVE");
	assert_true(port->rate_gbps.value == 2.5);
	assert_string_equal(port->gid, "::ffff:192.0.2.1");
	assert_int_equal(port->gid_index.value, 3);
	assert_string_equal(port->netdev, "eth?");
}

static void a_garbled_port_is_unknown_and_sorts_by_number(void **state)
{
	struct fake_root *root = with_port(state);

	fake_root_write(root, "sys/class/infiniband/mlx5_10/ports/1/rate", "fast Gb/sec");
	const struct rdma *rdma = &fake_root_sample(root, NULL, 0)->rdma;

	assert_int_equal(rdma->port_count, 2);
	assert_string_equal(rdma->ports[1].device, "mlx5_10");
	assert_false(rdma->ports[1].rate_gbps.known || rdma->ports[1].state);
	assert_true(rdma->qps_incomplete);
}

static void ports_that_change_are_events(void **state)
{
	struct fake_root *root = with_port(state);

	assert_int_equal(fake_root_sample(root, NULL, 0)->event_count, 0);
	fake_root_write(root, PORT "state", "1: DOWN\n");
	assert_contains(fake_root_sample(root, NULL, 0)->events->text, "mlx5_2/1 is DOWN");
	assert_int_equal(fake_root_sample(root, NULL, 0)->event_count, 0);
	fake_root_write(root, PORT "state", "4: ACTIVE\n");
	assert_string_equal(fake_root_sample(root, NULL, 0)->events->kind, "port-up");
	fake_root_remove(root, "sys");
	assert_contains(fake_root_sample(root, NULL, 0)->events->text, "is gone");
	assert_contains(snapshot_source(root->last, "rdma")->reason, "no RDMA device");
	assert_false(root->last->rdma.port_count || root->last->rdma.qps_incomplete);
	fake_root_write(root, "sys/class/infiniband", "no folder");
	assert_true(fake_root_sample(root, NULL, 0)->rdma.qps_incomplete);
	assert_contains(snapshot_source(root->last, "rdma")->reason, "cannot list");
}

static const struct rdma_counter *counter_named(const struct rdma_port *port, const char *name)
{
	for_each(counter, port->counters, port->counter_count)
		if (strcmp(counter->name, name) == 0)
			return counter;
	return NULL;
}

static void write_counters(struct fake_root *root, const char *value)
{
	fake_root_write(root, PORT "counters/port_xmit_data", value);
	fake_root_write(root, PORT "hw_counters/local_ack_timeout_err", value);
	fake_root_write(root, PORT "hw_counters/active_qps", value);
	fake_root_write(root, PORT "hw_counters/brand_new", value);
	fake_root_write(root, PORT "hw_counters/lifespan", value);
}

static void counters_become_rates_with_a_severity(void **state)
{
	struct fake_root *root = with_port(state);

	write_counters(root, "100\n");
	fake_root_write(root, PORT "counters/symbol_error", "N/A (no PMA)\n");
	const struct rdma_port *port = fake_root_sample(root, NULL, 0)->rdma.ports;

	assert_false(port->tx_bytes_per_s.known || counter_named(port, "lifespan"));
	assert_false(counter_named(port, "symbol_error")->value.known);
	assert_int_equal(counter_named(port, "local_ack_timeout_err")->severity, SEVERITY_NONE);
	write_counters(root, "150\n");
	port = fake_root_sample(root, NULL, 0)->rdma.ports;
	assert_true(port->tx_bytes_per_s.value == 200 && !port->rx_bytes_per_s.known);
	assert_true(counter_named(port, "brand_new")->per_s.value == 50);
	assert_false(counter_named(port, "active_qps")->per_s.known);
	assert_int_equal(counter_named(port, "local_ack_timeout_err")->severity, SEVERITY_WARNING);
	write_counters(root, "3\n");
	root->now_ns += 10 * NS_PER_S;
	port = fake_root_sample(root, NULL, 0)->rdma.ports;
	assert_false(port->tx_bytes_per_s.known);
	assert_int_equal(counter_named(port, "local_ack_timeout_err")->severity, SEVERITY_NONE);
}

static void the_nearest_gpus_share_the_most_with_the_nic(void **state)
{
	const struct gpu gpus[] = { { .index = 0, .pci = "far" },
				    { .index = 1, .pci = "numa" },
				    { .index = 2, .pci = "root" },
				    { .index = 3, .pci = "switch" } };
	struct fake_root *root = *state;

	fake_root_write(root, "sys/devices/pci0:0/a/nic/infiniband/ib0/ports/1/state", "4: ACTIVE");
	fake_root_write(root, "sys/devices/pci0:0/a/nic/infiniband/ib0/device/numa_node", "1\n");
	fake_root_write(root, "sys/devices/pci0:00/numa/numa_node", "1\n");
	fake_root_write(root, "sys/devices/pci0:8/far/numa_node", "0\n");
	fake_root_link(root, "sys/class/infiniband/ib0",
		       "../../devices/pci0:0/a/nic/infiniband/ib0");
	fake_root_link(root, "sys/bus/pci/devices/far", "../../../devices/pci0:8/far");
	fake_root_link(root, "sys/bus/pci/devices/numa", "../../../devices/pci0:00/numa");
	fake_root_link(root, "sys/bus/pci/devices/root", "../../../devices/pci0:0/ab/root");
	fake_root_link(root, "sys/bus/pci/devices/switch", "../../../devices/pci0:0/a/switch");
	root->source = rdma_source_open(&root->context);
	assert_int_equal(fake_root_sample(root, gpus, 1)->rdma.ports->nearest_gpu_count, 0);
	for (size_t last = DISTANCE_NUMA_NODE; last <= DISTANCE_SWITCH; last++) {
		const struct rdma_port *port = fake_root_sample(root, gpus, last + 1)->rdma.ports;

		assert_int_equal(port->nearest_gpu_count, 1);
		assert_int_equal(port->nearest_gpus->index, last);
		assert_int_equal(port->nearest_gpus->shares, last);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		FAKE_ROOT_TEST(the_gid_is_chosen_by_its_kind),
		FAKE_ROOT_TEST(a_garbled_port_is_unknown_and_sorts_by_number),
		FAKE_ROOT_TEST(ports_that_change_are_events),
		FAKE_ROOT_TEST(counters_become_rates_with_a_severity),
		FAKE_ROOT_TEST(the_nearest_gpus_share_the_most_with_the_nic),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
