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
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		FAKE_ROOT_TEST(the_gid_is_chosen_by_its_kind),
		FAKE_ROOT_TEST(a_garbled_port_is_unknown_and_sorts_by_number),
		FAKE_ROOT_TEST(ports_that_change_are_events),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
