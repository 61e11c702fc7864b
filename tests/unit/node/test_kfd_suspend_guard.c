/*
 * Tests the guard on SUSPEND with what the rig cannot show: other drivers' versions, other GPUs'
 * shapes, and runlists whose owners are not known.
 */

#include "node/kfd/acquired_gpus.h"
#include "node/kfd/driver_bugs.h"
#include "node/kfd/sdma_slots.h"
#include "qos/memory.h"
#include "support/scratch_tree.h"
#include "support/unit.h"

#define GPU_ID 7
#define PID 100
#define OTHER_PID 200
#define NO_SLOT (-1)

static void expect_bugs(const char *linux_release, const char *dkms, bool sdma, bool flush)
{
	int root_fd = scratch_tree_open();

	scratch_tree_write("proc/sys/kernel/osrelease", linux_release);
	if (dkms)
		scratch_tree_write("sys/module/amdgpu/version", dkms);
	struct driver_bugs bugs = driver_bugs_find(root_fd);

	scratch_tree_close();
	assert_int_equal(bugs.overreads_sdma, sdma);
	assert_int_equal(bugs.flushes_unacquired, flush);
}

TEST(only_drivers_known_to_be_safe_go_unchecked)
{
	expect_bugs("6.12.122+deb12-amd64\n", NULL, true, true);
	expect_bugs("7.3.3\n", NULL, true, true);
	expect_bugs("7.3.4+deb13-amd64\n", NULL, false, true);
	expect_bugs("7.10-rc1\n", NULL, false, true);
	expect_bugs("", NULL, true, true);
	expect_bugs("4.18.0-553.el8\n", "6.12.12\n", false, false);
	expect_bugs("7.3.4\n", "6.8.5\n", true, false);
	expect_bugs("5.15.0\n", "6.16.6\n", false, true);
	expect_bugs("7.3.4\n", "custom\n", true, true);
}

static struct topology_node make_gpu(int version, int xccs, int xgmi_engines)
{
	return (struct topology_node){ .gpu = { .gpu_id = known_int(GPU_ID),
						.xccs = known_int(xccs) },
				       .version = known_int(version),
				       .sdma_engines = known_int(2),
				       .xgmi_engines = known_int(xgmi_engines),
				       .queues_per_engine = known_int(8) };
}

static bool needs_runlist(struct topology_node node, bool is_xgmi)
{
	struct kfd_queue queue = { .gpu_id = GPU_ID, .type = QUEUE_SDMA, .is_xgmi = is_xgmi };

	return sdma_slots_need_runlist(&(struct topology){ .nodes = &node, .count = 1 },
				       &(struct kfd_process){ .queues = &queue, .queue_count = 1 });
}

TEST(the_runlist_is_needed_only_where_the_last_slot_ends_a_page)
{
	assert_true(needs_runlist(make_gpu(90402, 8, 14), true));
	assert_true(needs_runlist(make_gpu(90402, 2, 0), false));
	assert_false(needs_runlist(make_gpu(90402, 8, 14), false));
	assert_false(needs_runlist(make_gpu(90402, 1, 0), false));
	assert_false(needs_runlist(make_gpu(90010, 1, 3), true));
	assert_false(needs_runlist(make_gpu(110000, 1, 0), false));
}

/* Checks @process, on a GPU whose last slot is 63, against a runlist of @owner's one queue. */
static enum sdma_verdict check(struct kfd_process *process, pid_t owner, int slot,
			       const struct process_table *everyone)
{
	struct topology_node node = make_gpu(90402, 4, 6);
	struct rls_queue queue = { .type = QUEUE_SDMA,
				   .sdma_engine = (uint32_t)slot / 8,
				   .mqd_address = (uint64_t)slot * 512 };
	struct rls_process part = { .pid = owner, .queues = &queue, .queue_count = slot >= 0 };
	struct rls_node runlist = {
		.gpu_id = GPU_ID, .is_whole = true, .processes = &part, .process_count = 1
	};

	return sdma_slots_check(&(struct topology){ .nodes = &node, .count = 1 }, process,
				&(struct rls){ .nodes = &runlist, .count = 1 }, everyone);
}

static const struct kfd_queue xgmi_queue = { .gpu_id = GPU_ID,
					     .type = QUEUE_SDMA,
					     .is_xgmi = true };

static enum sdma_verdict check_one_queue(pid_t owner, int slot, bool knows_everyone)
{
	struct kfd_queue queue = xgmi_queue;
	struct kfd_process process = { .id.pid = PID, .queues = &queue, .queue_count = 1 };
	struct process_table everyone = { .processes = &process, .count = 1 };

	return check(&process, owner, slot, knows_everyone ? &everyone : NULL);
}

TEST(a_queue_is_cleared_only_by_evidence)
{
	assert_int_equal(check_one_queue(PID, 62, false), SDMA_CLEAR);
	assert_int_equal(check_one_queue(PID, 55, false), SDMA_CLEAR);
	assert_int_equal(check_one_queue(PID, 63, false), SDMA_IN_LAST_SLOT);
	assert_int_equal(check_one_queue(PID, NO_SLOT, true), SDMA_UNSURE);
	assert_int_equal(check_one_queue(OTHER_PID, 62, false), SDMA_UNSURE);
	assert_int_equal(check_one_queue(OTHER_PID, 63, false), SDMA_CLEAR);
	assert_int_equal(check_one_queue(0, 62, false), SDMA_UNSURE);
	assert_int_equal(check_one_queue(0, 62, true), SDMA_CLEAR);
	assert_int_equal(check_one_queue(0, 63, true), SDMA_UNSURE);
}

TEST(a_cleared_queue_does_not_vouch_for_a_new_one)
{
	struct kfd_queue queues[] = { xgmi_queue, xgmi_queue };
	struct kfd_process process = { .id.pid = PID, .queues = queues, .queue_count = 1 };

	assert_int_equal(check(&process, PID, 56, NULL), SDMA_CLEAR);
	assert_int_equal(check(&process, PID, NO_SLOT, NULL), SDMA_CLEAR);
	process.queue_count = 2;
	assert_int_equal(check(&process, PID, 56, NULL), SDMA_UNSURE);
	assert_int_equal(check(&process, PID, 57, NULL), SDMA_CLEAR);
}

/* Checks a process that may use two GPUs, and has a queue on the one with index @in_use. */
static enum hold_cause check_acquired(int root_fd, uint32_t in_use)
{
	struct topology_node nodes[] = {
		{ .gpu = { .gpu_id = known_int(10), .render_minor = known_int(128) } },
		{ .gpu = { .gpu_id = known_int(11), .render_minor = known_int(136) } },
	};
	struct kfd_queue queue = { .gpu_id = 10 + in_use };
	struct kfd_process process = {
		.id.pid = PID, .pasid = 32770, .queues = &queue, .queue_count = 1
	};

	return acquired_gpus_check(root_fd, &(struct topology){ .nodes = nodes, .count = 2 },
				   &process)
		.cause;
}

TEST(only_a_later_gpu_that_the_process_may_use_must_be_acquired)
{
	int root_fd = scratch_tree_open();

	scratch_tree_link("proc/100/exe", "/bin/job");
	scratch_tree_link("proc/100/fd/3", "/dev/kfd");
	scratch_tree_write(KFD_SYSFS "/proc/100/vram_10", "0\n");
	assert_int_equal(check_acquired(root_fd, 0), HOLD_OK);
	scratch_tree_write(KFD_SYSFS "/proc/100/vram_11", "0\n");
	assert_int_equal(check_acquired(root_fd, 0), HOLD_UNACQUIRED_GPU);
	assert_int_equal(check_acquired(root_fd, 1), HOLD_OK);
	scratch_tree_link("proc/100/fd/4", "/dev/dri/renderD136");
	assert_int_equal(check_acquired(root_fd, 0), HOLD_OK);
	scratch_tree_write("proc/100/fdinfo/4", "pos:\t0\npasid:\t32771\n");
	assert_int_equal(check_acquired(root_fd, 0), HOLD_UNACQUIRED_GPU);
	scratch_tree_write("proc/100/fdinfo/4", "pos:\t0\npasid:\t32770\n");
	assert_int_equal(check_acquired(root_fd, 0), HOLD_OK);
	scratch_tree_close();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_drivers_known_to_be_safe_go_unchecked),
		cmocka_unit_test(the_runlist_is_needed_only_where_the_last_slot_ends_a_page),
		cmocka_unit_test(a_queue_is_cleared_only_by_evidence),
		cmocka_unit_test(a_cleared_queue_does_not_vouch_for_a_new_one),
		cmocka_unit_test(only_a_later_gpu_that_the_process_may_use_must_be_acquired),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
