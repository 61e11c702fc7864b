/* The guard on mqds, and the states that follow from a queue's indices. */

#include "node/kfd/mqds_safety.h"
#include "qos/memory.h"
#include "support/unit.h"

#define GPU_ID 7

/* One process on a GPU with 8 engines. @kinds lists its queues, oldest first; @slot may be -1. */
static enum mqds_safety check(int xccs, const char *kinds, int slot)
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
	assert_int_equal(check(4, "xc", 60), MQDS_SAFE);
	assert_int_equal(check(4, "xc", 61), MQDS_UNSAFE);
	assert_int_equal(check(4, "cxc", 61), MQDS_UNSAFE);
	assert_int_equal(check(4, "xc", 55), MQDS_SAFE);
	assert_int_equal(check(8, "xc", 56), MQDS_SAFE);
	assert_int_equal(check(8, "xc", 57), MQDS_UNSAFE);
	assert_int_equal(check(4, "cx", 63), MQDS_SAFE);
	assert_int_equal(check(1, "xc", 63), MQDS_SAFE);
	assert_int_equal(check(4, "sc", -1), MQDS_SAFE);
	assert_int_equal(check(4, "xc", -1), MQDS_UNSURE);
	assert_int_equal(check(4, "xxc", 16), MQDS_UNSURE);
}

static enum progress_state observe(struct queue_progress *progress, int64_t ms, uint64_t read,
				   uint64_t write)
{
	queue_progress_update(progress,
			      (struct queue_indices){ read, write, write != read, ms * NS_PER_MS },
			      200 * NS_PER_MS);
	return progress->state;
}

TEST(a_rate_stands_until_enough_time_has_passed)
{
	struct queue_progress progress = { 0 };

	assert_int_equal(observe(&progress, 0, 0, 5), PROGRESS_UNKNOWN);
	assert_int_equal(observe(&progress, 3, 1, 5), PROGRESS_UNKNOWN);
	assert_false(progress.reads_per_s.known);
	assert_int_equal(observe(&progress, 500, 50, 55), PROGRESS_MOVING);
	assert_int_equal(observe(&progress, 503, 50, 55), PROGRESS_MOVING);
	assert_int_equal((int)progress.reads_per_s.value, 100);
	assert_int_equal(observe(&progress, 1000, 0, 1), PROGRESS_UNKNOWN);
}

TEST(a_long_kernel_is_busy_before_it_is_stalled)
{
	struct queue_progress progress = { 0 };

	observe(&progress, 0, 4, 4);
	assert_int_equal(observe(&progress, 1000, 4, 4), PROGRESS_EMPTY);
	assert_int_equal(observe(&progress, 2000, 4, 5), PROGRESS_MOVING);
	assert_int_equal(observe(&progress, 4000, 4, 5), PROGRESS_MOVING);
	assert_int_equal(observe(&progress, 5000, 4, 6), PROGRESS_STUCK);
	assert_int_equal(observe(&progress, 6000, 5, 6), PROGRESS_MOVING);
}

TEST(a_process_takes_the_state_of_its_queues)
{
	static const struct {
		struct progress_tally tally;
		enum process_state state;
	} cases[] = {
		{ { .queues = 0 }, PROCESS_IDLE },
		{ { .queues = 2, .moving = 1, .stuck = 1 }, PROCESS_BUSY },
		{ { .queues = 2, .stuck = 1 }, PROCESS_STALLED },
		{ { .queues = 2, .stuck = 1, .unknown = 1 }, PROCESS_UNKNOWN },
		{ { .queues = 2, .moving = 1, .off_runlist = 1 }, PROCESS_BUSY },
		{ { .queues = 2, .moving = 1, .off_runlist = 2 }, PROCESS_OFF_RUNLIST },
	};

	for_each(want, cases, ARRAY_SIZE(cases))
		assert_int_equal(queue_progress_process_state(&want->tally), want->state);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_guard_refuses_only_what_could_crash),
		cmocka_unit_test(a_rate_stands_until_enough_time_has_passed),
		cmocka_unit_test(a_long_kernel_is_busy_before_it_is_stalled),
		cmocka_unit_test(a_process_takes_the_state_of_its_queues),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
