/*
 * Tests that each source recovers if the process has no file descriptor to spare while the source
 * opens and samples for the first time, which is when its workers get descriptors of their own.
 */
#include "fd_shortage.h"
#include "node/kfd/debugfs.h"
#include "node/kfd/kfd_source.h"
#include "node/process/identity.h"
#include "node/rdma/rdma_source.h"
#include "node/sensors/sensors_source.h"
#include "qos/memory.h"
#include "qos/settings.h"
#include "support/source_fixture.h"

#define PCI "0000:0a:00.0"
#define PID 30

typedef struct source *source_opener(const struct source_context *context);

/* Samples a node with one GPU and one process, a minute after the last time. */
static void sample_node(struct source_fixture *fixture)
{
	struct sample_request request = { .now_ns = fixture->now_ns += 60 * NS_PER_S,
					  .timeout_ns = 60 * NS_PER_S,
					  .details = DETAIL_HQDS | DETAIL_MQDS };
	struct snapshot *draft = draft_new();

	snapshot_release(fixture->last);
	fixture->last = draft;
	ARENA_PUSH(draft->arena, draft->gpus, draft->gpu_count)->pci = PCI;
	ARENA_PUSH(draft->arena, draft->processes, draft->process_count)->id.pid = PID;
	fixture->source->fill(fixture->source, draft, &request);
}

/* Returns the first snapshot after the shortage, during which the status @name must be bad. */
static const struct snapshot *sample_after_shortage(struct source_fixture *fixture,
						    source_opener *open_source, const char *name)
{
	static const struct settings settings;
	struct rlimit usual = fd_shortage_begin();

	fixture->context.settings = &settings;
	fixture->source = open_source(&fixture->context);
	sample_node(fixture);
	fd_shortage_end(usual);
	assert_int_equal(snapshot_source(fixture->last, name)->state, SOURCE_UNAVAILABLE);
	sample_node(fixture);
	return fixture->last;
}

static struct source *open_kfd_source(const struct source_context *context)
{
	struct error error;

	return kfd_source_open(context, &error);
}

TEST(the_debugfs_readers_recover)
{
	static const char *const names[] = { "rls", "hqds", "mqds" };
	struct source_fixture *fixture = *state;

	scratch_tree_write(KFD_DEBUGFS "/rls", "");
	scratch_tree_write(KFD_DEBUGFS "/hqds", "");
	scratch_tree_write(KFD_DEBUGFS "/mqds", "");
	scratch_tree_write(KFD_SYSFS "/topology/nodes/0/gpu_id", "0\n");
	/* On a live node mqds is behind the guard, which has a descriptor of its own. */
	fixture->context.is_live = true;
	const struct snapshot *snapshot = sample_after_shortage(fixture, open_kfd_source, "rls");

	for_each(name, names, ARRAY_SIZE(names))
		assert_int_equal(snapshot_source(snapshot, *name)->state, SOURCE_OK);
}

TEST(the_process_lookups_recover)
{
	scratch_tree_add_process((struct process_id){ PID, 300 }, 0, "python3", "train", "0::/\n");
	assert_string_equal(
		sample_after_shortage(*state, identity_source_open, "identity")->processes->command,
		"train");
}

TEST(the_sensors_recover)
{
	scratch_tree_write("sys/bus/pci/devices/" PCI "/gpu_busy_percent", "97\n");
	assert_int_equal(sample_after_shortage(*state, sensors_source_open, "sensors")
				 ->gpus->busy_percent.value,
			 97);
}

TEST(the_rdma_ports_recover)
{
	scratch_tree_write("sys/class/infiniband/mlx5_0/ports/1/state", "4: ACTIVE\n");
	assert_int_equal(sample_after_shortage(*state, rdma_source_open, "rdma")->rdma.port_count,
			 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_SOURCE_FIXTURE(the_debugfs_readers_recover),
		WITH_SOURCE_FIXTURE(the_process_lookups_recover),
		WITH_SOURCE_FIXTURE(the_sensors_recover),
		WITH_SOURCE_FIXTURE(the_rdma_ports_recover),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
