/* Tests the rule that says for which queues reading mqds could crash the kernel. */

#include "node/kfd/mqds_safety.h"
#include "qos/memory.h"
#include "support/unit.h"

#define GPU_ID 7

/*
 * Applies the rule to one process on a GPU with 8 SDMA engines. @kinds lists its queues, oldest
 * first: c is compute, s is SDMA and x is XGMI SDMA. @slot is that of the one SDMA queue in the
 * runlist, counted over all engines, or -1 for none.
 */
static enum mqds_safety evaluate(int xccs, const char *kinds, int slot)
{
	struct topology_node node = { .gpu = { .gpu_id = known_int(GPU_ID),
					       .xccs = known_int(xccs) },
				      .sdma_engines = known_int(2),
				      .xgmi_engines = known_int(6),
				      .queues_per_engine = known_int(8) };
	struct topology topology = { .nodes = &node, .count = 1, .is_listed = true };
	struct kfd_queue queues[4];
	struct kfd_process process = { .queues = queues };
	struct process_table table = { .processes = &process, .count = 1 };
	struct rls_queue running = { .type = QUEUE_SDMA,
				     .sdma_engine = (uint32_t)slot / 8,
				     .mqd_address = (uint64_t)slot * 512 };
	struct rls_process part = { .queues = &running, .queue_count = slot >= 0 };
	struct rls_node runlist = {
		.gpu_id = GPU_ID, .is_whole = true, .processes = &part, .process_count = 1
	};
	struct rls rls = { .nodes = &runlist, .count = 1 };
	pid_t suspect;

	for (; *kinds; kinds++)
		queues[process.queue_count++] = (struct kfd_queue){
			.gpu_id = GPU_ID,
			.type = *kinds == 'c' ? QUEUE_COMPUTE : QUEUE_SDMA,
			.is_xgmi = *kinds == 'x',
		};
	return mqds_safety_evaluate(&topology, &table, &rls, &suspect);
}

TEST(the_guard_refuses_only_what_could_crash)
{
	assert_int_equal(evaluate(4, "xc", 60), MQDS_SAFE);
	assert_int_equal(evaluate(4, "xc", 61), MQDS_UNSAFE);
	assert_int_equal(evaluate(4, "cxc", 61), MQDS_UNSAFE);
	assert_int_equal(evaluate(4, "xc", 55), MQDS_SAFE);
	assert_int_equal(evaluate(8, "xc", 56), MQDS_SAFE);
	assert_int_equal(evaluate(8, "xc", 57), MQDS_UNSAFE);
	assert_int_equal(evaluate(4, "cx", 63), MQDS_SAFE);
	assert_int_equal(evaluate(1, "xc", 63), MQDS_SAFE);
	assert_int_equal(evaluate(4, "sc", -1), MQDS_SAFE);
	assert_int_equal(evaluate(4, "xc", -1), MQDS_UNSURE);
	assert_int_equal(evaluate(4, "xxc", 16), MQDS_UNSURE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_guard_refuses_only_what_could_crash),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
