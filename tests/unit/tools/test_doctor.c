/* Tests doctor's checks on made-up nodes, of kinds that the rig cannot simulate. */
#include <errno.h>
#include <semaphore.h>

#include "base/maps.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "support/unit.h"
#include "tools/doctor/checks.h"
#include "tools/doctor/doorbells.h"

static struct gpu gpu;
static struct snapshot snapshot;
static struct system_info info;

static int set_up_healthy_node(void **state)
{
	static const struct settings settings;
	static const struct doctor_request request = { .settings = &settings };

	(void)state;
	gpu = (struct gpu){ .gfx = "gfx90a",
			    .device_id = known_int(0x740f),
			    .render_minor = known_int(128),
			    .cus = known_int(104),
			    .capability = known_int(0x20008000),
			    .scheduler = SCHEDULER_CPSCH };
	snapshot = (struct snapshot){ .gpus = &gpu, .gpu_count = 1 };
	info = (struct system_info){
		.request = &request,
		.is_live = true,
		.snapshot = &snapshot,
		.access = { .is_root = true,
			    .in_host_pid_namespace = true,
			    .may_ptrace = { 1, 1 } },
		.driver = { .has_kmt_info = true,
			    .kmt = { .library = KMT_CURRENT,
				     .kfd_major = 1,
				     .kfd_minor = 13,
				     .is_listed = true,
				     .gpu_count = 1,
				     .gpus = { { .render_minor = 128,
						 .device_id = 0x740f,
						 .cus = 104,
						 .gfx_major = 9,
						 .gfx_step = 10 } } } },
	};
	return 0;
}

/* Also asserts that no other check fails, and that a warning or a failure comes with a fix. */
static void expect_finding(const char *name, enum check_state state, const char *text)
{
	struct doctor_report report = checks_run(&info);
	size_t found = 0;

	for_each(check, report.checks, report.check_count) {
		if (strcmp(check->name, name) != 0)
			continue;
		found++;
		assert_int_equal(check->state, state);
		assert_contains(check->finding, text);
		assert_true(state < CHECK_WARNING || check->fix);
	}
	assert_int_equal(found, 1);
	assert_int_equal(report.ok, state != CHECK_FAILED);
	doctor_report_free(&report);
}

TEST(the_driver_must_be_new_and_reachable)
{
	expect_finding("kfd-version", CHECK_OK, "KFD 1.13");
	info.driver.kmt.kfd_minor = 12;
	expect_finding("kfd-version", CHECK_FAILED, "KFD 1.12");
	info.driver.kmt.kfd_major = 2;
	expect_finding("kfd-version", CHECK_OK, "KFD 2.12");
	info.driver.kmt.device_errno = ENOENT;
	expect_finding("kfd-version", CHECK_FAILED, "/dev/kfd");
}

TEST(the_library_is_compared_with_sysfs)
{
	struct kmt_info *kmt = &info.driver.kmt;

	expect_finding("libhsakmt", CHECK_OK, "same 1 GPU");
	kmt->gpu_count = 2;
	expect_finding("libhsakmt", CHECK_WARNING, "lists 2 GPUs");
	kmt->gpus[0].gfx_step = 8;
	expect_finding("libhsakmt", CHECK_WARNING, "gfx908");
	kmt->gpus[0].render_minor = 129;
	expect_finding("libhsakmt", CHECK_WARNING, "does not list GPU 0");
	error_set(&info.driver.kmt_problem, STATUS_FAILED, "it crashed");
	expect_finding("libhsakmt", CHECK_WARNING, "it crashed");
	expect_finding("kfd-version", CHECK_OK, "KFD 1.13");
}

TEST(security_modules_count_only_when_enforced)
{
	info.access.yama_scope = known_int(2);
	expect_finding("ptrace", CHECK_OK, "scope is 2");
	info.access.selinux_denies_ptrace = true;
	expect_finding("security-module", CHECK_OK, "neither");
	strcpy(info.access.apparmor_profile, "docker-default (enforce)");
	expect_finding("security-module", CHECK_WARNING, "docker-default");
	info.access.selinux_enforces = true;
	expect_finding("security-module", CHECK_FAILED, "deny_ptrace");
}

TEST(what_was_not_read_is_unknown)
{
	gpu.capability = (struct opt_int){ 0 };
	gpu.scheduler = SCHEDULER_UNKNOWN;
	expect_finding("capability", CHECK_UNKNOWN, "lacks");
	expect_finding("scheduler", CHECK_UNKNOWN, "chip");
	expect_finding("cwsr", CHECK_UNKNOWN, "cwsr_enable");
	expect_finding("oversubscription", CHECK_UNKNOWN, "runlist");
	expect_finding("doorbells", CHECK_UNKNOWN, "no queue");
}

TEST(problems_that_do_not_prevent_a_hold_are_warnings)
{
	info.driver.sched_policy = known_int(1);
	expect_finding("scheduler", CHECK_WARNING, "sched_policy=1");
	info.doorbells = (struct doorbell_info){ .mapped = 3, .lacking_pid = 77 };
	expect_finding("doorbells", CHECK_WARNING, "process 77");
	info.access.holder_is_world_writable = true;
	expect_finding("holder", CHECK_WARNING, "anyone can rewrite");
}

/* Nobody posts this, so the read of the memory map hangs, as for a process stuck in the driver. */
static sem_t memory_lock;

__typeof__(maps_read) __wrap_maps_read;

bool __wrap_maps_read(int root_fd, pid_t pid, maps_visitor *visit, void *context)
{
	(void)root_fd, (void)pid, (void)visit, (void)context;
	return sem_wait(&memory_lock) == 0;
}

TEST(a_job_that_is_stuck_with_its_memory_locked_is_named)
{
	static struct queue queue;
	static struct process stuck = { .id.pid = 77, .queues = &queue, .queue_count = 1 };

	snapshot.processes = &stuck;
	snapshot.process_count = 1;
	sem_init(&memory_lock, 0, 0);
	info.doorbells = doorbells_find(-1, &snapshot, 0, NS_PER_MS);
	expect_finding("doorbells", CHECK_WARNING, "/proc/77/maps hangs");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(the_driver_must_be_new_and_reachable, set_up_healthy_node),
		cmocka_unit_test_setup(the_library_is_compared_with_sysfs, set_up_healthy_node),
		cmocka_unit_test_setup(security_modules_count_only_when_enforced,
				       set_up_healthy_node),
		cmocka_unit_test_setup(what_was_not_read_is_unknown, set_up_healthy_node),
		cmocka_unit_test_setup(problems_that_do_not_prevent_a_hold_are_warnings,
				       set_up_healthy_node),
		cmocka_unit_test_setup(a_job_that_is_stuck_with_its_memory_locked_is_named,
				       set_up_healthy_node),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
